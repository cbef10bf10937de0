"""The bodies of templates that a change touches, and a probe that fails when one is instantiated."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from tree_sitter import Node

from air_cpp.syntax import ancestors, descendants, leaves, parse_cpp, text_of
from air_lsp.api import FileChange, decode, differences, encode

_BODIES = ("compound_statement", "field_declaration_list")
_OWNERS = (
    "function_definition",
    "class_specifier",
    "struct_specifier",
    "union_specifier",
    "lambda_expression",
)
_MAY_HOLD_TEMPLATE = re.compile(r"\btemplate\s*<|[(,][\w\s:<>]*\bauto\b")
# A nested class depends on the template's parameters, whatever their names. Joined, the two strings are in
# the compiler's message and not in its quote of the line.
_PROBE = '{{ struct air_probe {{}}; static_assert(sizeof(air_probe) == 0, "AIR_" "INSTANTIATED_{}_");'
INSTANTIATED = re.compile(r"AIR_INSTANTIATED_(\d+)_")


class Edit(Struct, frozen=True):
    """Where a file's code has changed. Lines count from 1."""

    lines: frozenset[int]
    # The lines that now follow a deletion.
    gaps: frozenset[int]


def edit_of_templates(change: FileChange) -> Edit | None:
    """None if no template has changed, which no compiler is asked."""
    if not change.after or not _MAY_HOLD_TEMPLATE.search(change.after):
        return None
    before, after = _code_lines(change.before or ""), _code_lines(change.after)
    numbers, lines, gaps = list(after), set(), set()
    for _, added in differences(list(before.values()), list(after.values())):
        lines |= set(numbers[added.start : added.stop])
        gaps |= set() if added else set(numbers[added.start : added.start + 1])
    edit, tree = Edit(frozenset(lines), frozenset(gaps)), parse_cpp(change.after)
    # A macro may keep the parser from seeing a template. It is gone once the file is preprocessed.
    unparsed = (node for node in descendants(tree, "ERROR") if _MAY_HOLD_TEMPLATE.search(text_of(node)))
    is_unclear = any(n.start_point[0] < line <= n.end_point[0] + 1 for n in unparsed for line in lines | gaps)
    in_order = range(1, change.after.count("\n") + 3)
    return edit if is_unclear or changed_bodies(change.after, in_order, edit) else None


def changed_bodies(text: str, numbers: Sequence[int], edit: Edit) -> dict[int, int]:
    """The byte offset of each one's brace, to its line. `numbers` are those of the text's lines."""
    found, previous = {}, 0
    for leaf in leaves(parse_cpp(text), ()):
        line = numbers[leaf.start_point[0]]
        body = None
        if line in edit.lines and leaf.type not in ("{", "}", ";"):
            body = _body_of(leaf)
        elif line in edit.gaps and line != previous:
            body = next((n for n in ancestors(leaf, *_BODIES) if n.start_byte < leaf.start_byte), None)
        if body and any(map(_is_template, ancestors(body))):
            found[body.start_byte] = numbers[body.start_point[0]]
        previous = line
    return found


def with_probes(text: str, probes: Mapping[int, int]) -> str:
    """`probes` has the byte offsets of braces, each with the number that is to be reported."""
    data = bytearray(encode(text))
    for offset in sorted(probes, reverse=True):
        data[offset : offset + 1] = (
            _PROBE.format(probes[offset]).replace("air_probe", f"air_{offset}").encode()
        )
    return decode(bytes(data))


def _code_lines(text: str) -> dict[int, str]:
    """Without comments and spacing."""
    lines: dict[int, str] = {}
    for leaf in leaves(parse_cpp(text), ()):
        line = leaf.start_point[0] + 1
        lines[line] = f"{lines.get(line, '')} {text_of(leaf)}"
    return lines


def _body_of(leaf: Node) -> Node | None:
    """A function's or a class's head counts as part of its body."""
    for node in ancestors(leaf):
        if node.type in _BODIES:
            return node
        if body := next(_bodies_headed_by(node), None):
            return body
    return None


def _bodies_headed_by(node: Node) -> Iterator[Node]:
    if node.type == "template_declaration":
        yield from _bodies_headed_by(node.named_children[-1])
    elif node.type in _OWNERS and (body := node.child_by_field_name("body")) and body.type in _BODIES:
        yield body


def _is_template(node: Node) -> bool:
    if node.type == "lambda_expression" and node.child_by_field_name("template_parameters"):
        return True
    if node.type in _OWNERS and (declarator := node.child_by_field_name("declarator")):
        lists = descendants(declarator, "parameter_list")
        return any(True for parameters in lists for _ in descendants(parameters, "auto"))
    return node.type == "template_declaration"
