"""A comparison of a signed with an unsigned value."""

import re

from tree_sitter import Node

from air_cpp.fixers.declarations.blocks import ASSIGNMENTS
from air_cpp.fixers.declarations.places import place_of, reports_of
from air_cpp.fixers.declarations.signatures import list_items, signature_around
from air_cpp.fixers.declarations.source import Source, one
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.warnings.site import Site
from air_cpp.syntax import text_of
from air_lsp.api import FORCED

_TYPE = r"'([^']*)'(?: [{(]aka '([^']*)'[})])?"
_TYPES = re.compile(rf"different sign\w*: {_TYPE} and {_TYPE}")
_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")
_USUAL = {"long unsigned int": "unsigned long", "long int": "long", "long long int": "long long"}


def compare_alike(site: Site) -> list[Repair]:
    if repairs := _unsigned_expectation(site):
        return repairs
    found, node = _TYPES.search(site.error.message), site.enclosing("binary_expression")
    if not found or not node or site.word not in _COMPARISONS or site.at not in site.source.span_of(node):
        return []
    sides = [(node.children[0], found[1], found[2]), (node.children[-1], found[3], found[4])]
    sides.sort(key=lambda side: "unsigned" in (side[2] or side[1]))
    (signed, *signed_names), (unsigned, *unsigned_names) = sides
    signed_type, unsigned_type = _spelled(site, *signed_names), _spelled(site, *unsigned_names)
    if any("required from" in n.message or "instantiation" in n.message for n in site.error.notes):
        return []
    as_unsigned, as_signed = _cast(site, signed, unsigned_type), _cast(site, unsigned, signed_type)
    name = text_of(signed)
    if (loop := _counting_loop(site.source, site.at, name)) is not None:
        return [_retyped_index(site.source, loop, name, unsigned_type) or as_unsigned]
    tests = _sign_tests(site.source, site.at, name)
    start = site.source.statement_start(site.at)
    if any(start <= test < site.at for test in tests):
        return [as_unsigned]
    # Code that asks whether the value is negative expects it to compare as a negative number.
    return [as_signed] if tests or site.word in ("==", "!=") else [as_signed, as_unsigned]


def _unsigned_expectation(site: Site) -> list[Repair]:
    """In `EXPECT_EQ(list.size(), 3)` the comparison is in the framework, and the literal is to blame."""
    for report in reports_of(site.error):
        if place := place_of(report, site.scene):
            source = place.source
            macro = source.statement_start(
                [place.at, *(i for i in source.around(place.at) if source[i] == "(")][-1]
            )
            if source[macro].startswith(("EXPECT_", "ASSERT_")) and macro + 1 in source.partner:
                items = list_items(source, macro + 2, source.partner[macro + 1])
                for item in items:
                    if len(items) == 2 and source.text(item).isdigit():
                        return [
                            Repair(f"Write {source.text(item)}u", [source.after(item.start, "u")], FORCED)
                        ]
    return []


def _spelled(site: Site, written: str, canonical: str | None) -> str:
    if written.endswith(("size_t", "size_type")) and "unsigned" in (canonical or ""):
        source = site.source
        is_bare = site.is_c or any(source[at - 1] != "::" for at in source.find("size_t"))
        return "size_t" if is_bare else "std::size_t"
    name = (written if re.fullmatch(r"(?:const )?\w+_t", written) else canonical or written).removeprefix(
        "const "
    )
    return _USUAL.get(name, name)


def _cast(site: Site, node: Node, type_: str) -> Repair:
    text = text_of(node)
    is_tight = node.type not in ("binary_expression", "conditional_expression")
    inner = text[1:-1] if node.type == "parenthesized_expression" else text
    cast = (
        (f"({type_}){text}" if is_tight else f"({type_})({text})")
        if site.is_c
        else f"static_cast<{type_}>({inner})"
    )
    return Repair(
        f"Compare {text} as {type_}", [site.source.replace(site.source.span_of(node), cast)], FORCED
    )


def _counting_loop(source: Source, at: int, name: str) -> range | None:
    """From the `(` to the end of a `for` around here, in which the name only counts up from a literal."""
    for index in reversed(source.find(name, range(at))):
        opener = source.parent[index]
        if source[opener - 1] != "for" or source[index + 1] != "=" or opener not in source.partner:
            continue
        body = source.partner[opener] + 1
        end = source.partner.get(body) or next(
            (i for i in source.level(body) if source[i] in (";", "}")), body
        )
        later = source.find(name, range(index + 1, end))
        falls = any(
            source[i - 1] in ("--", "&")
            or source[i + 1] == "--"
            or (source[i + 1] in ASSIGNMENTS and not _adds_literal(source, i))
            for i in later
        )
        starts_at_literal = source[index + 2].isdigit() and source[index + 3] == ";"
        return range(opener, end) if at < end and starts_at_literal and not falls else None
    return None


def _adds_literal(source: Source, at: int) -> bool:
    return source[at + 1] == "+=" and source[at + 2].isdigit() and source[at + 3] in (")", ";")


def _retyped_index(source: Source, loop: range, name: str, type_: str) -> Repair | None:
    """Only where the index is used for nothing but subscripts, so that its type shows nowhere."""
    closer = source.partner[loop.start]
    if source.words(loop[1:3]) != ("int", name) or len(source.find(name, range(loop.start, closer))) != 3:
        return None
    for at in source.find(name, range(closer, loop.stop)):
        if source.words((at - 1, at + 1)) != ("[", "]") and source.words((at - 2, at + 1)) != ("at", ")"):
            return None
    return Repair(f"Make the index {name} a {type_}", [source.replace(one(loop.start + 1), type_)], FORCED)


def _sign_tests(source: Source, at: int, name: str) -> list[int]:
    function = signature_around(source, at)
    uses = source.find(name, function.body) if function else []
    return [index for index in uses if source.words((index + 1, index + 2)) in (("<", "0"), (">=", "0"))]
