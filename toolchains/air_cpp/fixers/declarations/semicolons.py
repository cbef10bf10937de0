"""A missing `;`, which the compiler may blame on a later line or file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from air_cpp.fixers.declarations.blocks import (
    CONTROLS,
    PRIMITIVES,
    block_kind,
    ends_operand,
    is_macro,
    is_name,
)
from air_cpp.fixers.declarations.places import (
    Place,
    offer_for_all,
    place_of,
    places_of,
    reports_of,
    source_of,
)
from air_cpp.fixers.declarations.source import Source
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic

_SYMPTOM = re.compile(
    r"expected |two or more data types|cannot combine with previous|multiple types in one|new types may not"
    r"|.* cannot be defined in|.* does not name a type|invalid declarator|conflicting specifiers|duplicate '"
    r"|.* cannot be used as a function|called object|invalid operands|lvalue required|expression is not assig"
    r"|.* is not a (?:class|member of)|void function .* should not return|return-statement with a value"
    r"|storage class specified for parameter|a type specifier is required|use of undeclared label"
)
_INCLUDE = re.compile(r"""include\s*["<]([^">]+)""")
_MOST_NESTED_HEADERS = 3


def add_semicolon(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    if error.stage != "compile" or not _SYMPTOM.match(error.message):
        return None
    for source, at in _suspects(error, scene):
        if not source.unmatched and _lacks_semicolon(source, at):
            title = f"Add the missing ';' in {PurePosixPath(source.path).name}"
            is_colon = source[at] == ":"
            edit = source.replace(range(at, at + 1), ";") if is_colon else source.after(at, ";")
            return Repair(title, [edit], FORCED)
    return None


def _suspects(error: Diagnostic, scene: Scene) -> Iterator[Place]:
    for source, at in places_of(error, scene):
        first = source.at(source.line(at))
        yield from (Place(source, index) for index in (at - 1, first - 1))
        # GCC may point at the start of what lacks its end.
        for index in source.level(at):
            if source[index] in (";", "}") or source.line(index) > source.line(at):
                break
            yield Place(source, max(index, source.partner.get(index, index)))
        yield Place(source, source.statement_start(at) - 1)
    for report in (r for r in reports_of(error) if r is error or "included" in r.message):
        if (place := place_of(report, scene)) and report.line:
            source = place.source
            since = source.line(source.at(report.line) - 1)
            yield from _header_ends(source, range(since, report.line + 1), scene, _MOST_NESTED_HEADERS)
            yield Place(source, source.at(report.line) - 1)


def _header_ends(source: Source, lines: range, scene: Scene, depth: int) -> Iterator[Place]:
    for line, directive in source.directives:
        if depth and line in lines and (found := _INCLUDE.match(directive)):
            tail = "/" + found[1].rpartition("../")[2]
            for header in (source_of(p, scene) for p in scene.code_paths if f"/{p}".endswith(tail)):
                yield Place(header, len(header) - 1)
                rest = range(header.line(len(header) - 1), len(header.lines) + 1)
                yield from _header_ends(header, rest, scene, depth - 1)


def _lacks_semicolon(source: Source, at: int) -> bool:
    word, following = source[at], source[at + 1]
    if not word or not (is_name(following) or following in ("", "}", "*", "++", "--", "~", "::", "(", "[")):
        return False
    outer = source.parent[at]
    if outer >= 0 and (source[outer] != "{" or block_kind(source, outer) in ("enum", "list")):
        return False
    if not source.starts_line(at + 1) and following != "}":
        return False
    if word == "}":
        kind = block_kind(source, source.partner[at])
        is_declarator = is_name(following) and source[at + 2] in (";", "=", ",", "[")
        return kind in ("list", "lambda") or (kind in ("class", "enum") and not is_declarator)
    start = source.statement_start(at)
    if word == ":":
        return source[at - 1] == ")" and start < at and source[start] != "case" and is_name(source[start])
    is_alias = source[start] in ("using", "typedef") or "using" in source.words(range(start, at))
    if not is_alias and (not ends_operand(word) or word in PRIMITIVES):
        return False
    if word == ")" and source[source.partner[at] - 1] in (*CONTROLS, "constexpr"):
        return source[start] == "while" and source[source.partner.get(start - 1, -1) - 1] == "do"
    if start == at and word not in ("break", "continue", "return", "throw"):
        return False
    if outer < 0 and is_macro(source[start]) and source.partner.get(start + 1) == at and not following:
        return False
    return not following or following == "}" or source.depth(at + 1) <= source.depth(start)
