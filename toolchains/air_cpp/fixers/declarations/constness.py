"""A method that should be `const`, and a lock, a field or a lambda that should be `mutable`."""

import re
from collections.abc import Iterator, Sequence

from air_cpp.fixers.declarations.blocks import block_kind, is_name
from air_cpp.fixers.declarations.members import changes_its_object, field_named, overriders, was_changed
from air_cpp.fixers.declarations.places import (
    Place,
    earlier_source,
    offer_for_all,
    place_of,
    places_of,
    reports_of,
)
from air_cpp.fixers.declarations.signatures import signature_around
from air_cpp.fixers.declarations.source import Source
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Basis, Candidate, Diagnostic, guess

_LOSES_CONST = re.compile(
    r"discards qualifiers|not marked const|lose const qualifier|drops 'const'|from 'const \S+ ?\*'"
)
_CALLEE = re.compile(r"in call to|'[^']*' declared here|candidate.*not marked const|candidate: .*near match")
_WRITES = re.compile(r"(?:assignment|increment|decrement) of (?:read-only|member)|cannot assign to")
_LOCK = re.compile(r"(?i:mutex|spin|semaphore|critical_?section)|Lock|(?<![a-zA-Z])(?:rw)?lock")
_CACHE = re.compile(r"(?i)cache|memo|lazy")


def mend_constness(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    loses_const = any(_LOSES_CONST.search(report.message) for report in reports_of(error))
    if not loses_const and not _WRITES.match(error.message):
        return None
    place = next(places_of(error, scene), None)
    if not place:
        return None
    fields = list(_fields_near(place, scene))
    for field in fields:
        source, at = field
        if _LOCK.search(source.text(range(source.statement_start(at), at))):
            return _make_mutable(field, FORCED)
        if _was_mutable(field, scene):
            return _make_mutable(field, guess("you have just removed its 'mutable'"))
    if repair := _const_callee(error, scene) or _mutable_lambda(place):
        return repair
    for field in fields:
        if _CACHE.search(field.source[field.at]):
            return _make_mutable(
                field, guess("a const method then changes it, which is safe only on one thread")
            )
    return None


def _fields_near(place: Place, scene: Scene) -> Iterator[Place]:
    """Those that a const method names on this line, and that are not mutable."""
    source, at = place
    function = signature_around(source, at)
    if not function or not function.is_const:
        return
    for index in range(source.at(source.line(at)), source.at(source.line(at) + 1)):
        if index in function.body and is_name(source[index]) and source[index + 1] != "(":
            field = field_named(source[index], function.owner, scene)
            if field and field.source[field.source.statement_start(field.at)] not in ("mutable", "static"):
                yield field


def _was_mutable(field: Place, scene: Scene) -> bool:
    earlier = earlier_source(field.source.path, scene)
    name = field.source[field.at]
    return earlier is not None and any(
        earlier[earlier.statement_start(i)] == "mutable" for i in earlier.find(name)
    )


def _make_mutable(field: Place, basis: Basis) -> Repair:
    source, at = field
    return Repair(
        f"Make {source[at]} mutable", [source.before(source.statement_start(at), "mutable ")], basis
    )


def _const_callee(error: Diagnostic, scene: Scene) -> Repair | None:
    for note in error.notes:
        place = place_of(note, scene) if _CALLEE.match(note.message) else None
        callee = signature_around(*place) if place else None
        if callee and not callee.is_const and callee.returns and (callee.is_in_class or callee.qualifiers):
            family = overriders(callee, scene)
            if not any(changes_its_object(function, scene) for function in family):
                basis = (
                    guess(f"you have just changed {callee.label}") if was_changed(callee, scene) else FORCED
                )
                return Repair(
                    f"Make {callee.label} const", [f.source.after(f.close, " const") for f in family], basis
                )
    return None


def _mutable_lambda(place: Place) -> Repair | None:
    source, at = place
    brace = next(
        (b for b in source.around(at) if source[b] == "{" and block_kind(source, b) == "lambda"), None
    )
    if brace is None:
        return None
    head = list(source.level(source.statement_start(brace), brace))
    captures = [index for index in head if source[index] == "["][-1]
    end = source.partner.get(captures, captures)
    if source.words(range(captures + 1, end)) in (("&",), ("this",), ()) or "mutable" in source.words(head):
        return None
    edit = (
        source.after(source.partner[end + 1], " mutable")
        if source[end + 1] == "("
        else source.after(end, "() mutable")
    )
    return Repair("Make the lambda mutable", [edit], _lost_write(source, at, brace))


def _lost_write(source: Source, at: int, brace: int) -> Basis:
    """If the variable is read after the lambda, a capture by reference may be what was meant."""
    line = source.words(range(max(brace, source.at(source.line(at))), at + 2))
    outer = next((b for b in source.around(brace) if source[b] == "{"), brace)
    later = source.words(range(source.partner[brace], source.partner.get(outer, brace)))
    start = source.statement_start(at)
    name = next(
        (word for word in source.words(range(start, at + 2)) if is_name(word) and word != "return"), ""
    )
    if name in line and name in later:
        return guess(f"the lambda changes only its own copy of '{name}', which is used again afterwards")
    return FORCED
