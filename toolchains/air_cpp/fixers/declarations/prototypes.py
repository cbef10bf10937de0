"""A function that is used above its definition."""

import re
from collections.abc import Sequence

from air_cpp.fixers.declarations.blocks import block_kind
from air_cpp.fixers.declarations.places import offer_for_all, place_of
from air_cpp.fixers.declarations.signatures import signatures_named
from air_cpp.fixers.declarations.source import Source
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic

_UNDECLARED = re.compile(
    r"'(\w+)' (?:was not declared in this scope|undeclared)"
    r"|(?:use of undeclared identifier|(?:previous )?implicit declaration of(?: function)?"
    r"|call to undeclared function)"
    r" '(\w+)'"
)


def declare_before_use(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    report = next((note for note in error.notes if note.message.startswith("previous implicit")), error)
    found = _UNDECLARED.match(report.message)
    place = place_of(report, scene) if found else None
    if not found or not place:
        return None
    source, name = place.source, found[1] or found[2]
    later = [f for f in signatures_named(source, name) if f.body and f.start > place.at]
    later = [f for f in later if not f.qualifiers and not f.is_in_class]
    if not later:
        return None
    # Every use gives the same edit, so that several errors make one declaration.
    uses = (at for at in source.find(name) if source[at - 1] not in (".", "->", "::"))
    user = _outermost(source, next(uses, place.at))
    if any(source.parent[function.start] != source.parent[user] for function in later):
        return None
    indent, offset = source.indent(user), source.offset(_first_line(source, user))
    heads = "".join(f"{indent}{source.text(range(f.start, f.suffix.stop))};\n" for f in later)
    defaults = [source.remove(p.default) for f in later for p in f.parameters if p.default]
    return Repair(
        f"Declare {name} before its first use",
        [Edit(source.path, offset, offset, f"{heads}\n"), *defaults],
        FORCED,
    )


def _outermost(source: Source, at: int) -> int:
    for brace in source.around(at):
        if source[brace] == "{" and block_kind(source, brace) == "namespace":
            break
        at = brace
    return source.statement_start(at)


def _first_line(source: Source, at: int) -> int:
    """With the comment above it."""
    line = source.line(at)
    floor = max([source.line(at - 1), *(number for number, _ in source.directives if number < line)])
    while line - 1 > floor and source.lines[line - 2].strip():
        line -= 1
    return line
