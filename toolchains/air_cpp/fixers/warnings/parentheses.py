"""Operators whose precedence may surprise, and `=` as a condition."""

from tree_sitter import Node

from air_cpp.fixers.declarations.blocks import is_literal
from air_cpp.fixers.declarations.source import Source, one
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.warnings.site import Site
from air_cpp.syntax import text_of
from air_lsp.api import FORCED, guess

_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")


def group(site: Site) -> list[Repair]:
    message = site.error.message
    if "assignment" in message:
        return _assignment(site)
    node = site.enclosing("binary_expression")
    if not node:
        return []
    if "comparison in operand" in message or "lower precedence than ==" in message or "than !=" in message:
        return _comparison_in_mask(site.source, node)
    if "within" not in message and "in operand of '|'" not in message:
        return []
    if _operator(node) in ("||", "|"):
        inner = [child for child in node.named_children if _operator(child) in ("&&", "&", "^")]
    else:
        inner = [node] if _operator(node) in ("&&", "&", "^") else []
    edits = [edit for child in inner for edit in _around(site.source, child.start_byte, child.end_byte)]
    return [Repair(f"Put parentheses around the {_operator(inner[0])}", edits, FORCED)] if inner else []


def _assignment(site: Site) -> list[Repair]:
    source = site.source
    opener = source.parent[site.at]
    if source[opener] != "(" or opener not in source.partner:
        return []
    level = list(source.level(opener + 1, source.partner[opener]))
    equals = [at for at in level if source[at] == "="]
    if len(equals) != 1 or ";" in source.words(level):
        return []
    compare = Repair("Compare with == instead of assigning", [source.replace(one(equals[0]), "==")], FORCED)
    value = source.words(range(equals[0] + 1, source.partner[opener]))
    if len(value) == 1 and (is_literal(value[0]) or value[0] in ("true", "false", "nullptr", "NULL")):
        return [compare._replace(basis=guess("it changes what the code does", "tests"))]
    edits = _around(source, source.tokens[opener].end, source.tokens[source.partner[opener]].start)
    return [compare, Repair("Keep the assignment, in parentheses", edits, FORCED)]


def _comparison_in_mask(source: Source, node: Node) -> list[Repair]:
    mask = node.parent if _operator(node) in _COMPARISONS else node
    right = mask.child_by_field_name("right") if mask else None
    if (
        not mask
        or not right
        or _operator(right) not in _COMPARISONS
        or _operator(mask) not in ("&", "|", "^")
    ):
        return []
    return [
        Repair(
            f"Apply {_operator(mask)} before comparing",
            _around(source, mask.start_byte, right.children[0].end_byte),
            FORCED,
        ),
        Repair(
            "Keep comparing first, in parentheses", _around(source, right.start_byte, right.end_byte), FORCED
        ),
    ]


def _operator(node: Node) -> str:
    return text_of(node.child_by_field_name("operator")) if node.type == "binary_expression" else ""


def _around(source: Source, start: int, end: int) -> list[Edit]:
    return [Edit(source.path, start, start, "("), Edit(source.path, end, end, ")")]
