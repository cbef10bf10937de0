"""A name that two namespaces both offer."""

import re

from air_cpp.fixers.editing import Edit
from air_cpp.fixers.names.lookup import spelt
from air_cpp.fixers.names.outline import Names
from air_cpp.fixers.names.remedy import Remedy
from air_cpp.fixers.names.source import Source, source_of
from air_cpp.fixers.names.unknown import find_word, names_in
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic, Note, one_of

_AMBIGUOUS = re.compile(r"(?:reference to|call to|call of overloaded) '(\w+)(?:\(.*\))?' is ambiguous")


def ambiguous_name(error: Diagnostic, scene: Scene) -> list[Remedy]:
    found = _AMBIGUOUS.match(error.message)
    if not found or not (place := find_word(found[1], error, scene)) or not place[0].is_bare(place[1]):
        return []
    (source, index), name = place, found[1]
    notes = [note for note in error.notes if note.file and note.line]
    scopes = list(dict.fromkeys(s for note in notes if (s := _scope_of(name, note, scene)) is not None))
    if len(scopes) < 2:
        return []
    own = [scope for scope in scopes if scope[:1] != ("std",)]
    # The library has gained a name, as it gained `byte`; the code was written for the project's.
    is_newcomer = len(own) == 1 and error.message.startswith("reference")
    if is_newcomer:
        scopes = own
    flagged = [
        other[1]
        for e in scene.errors
        if e.file == error.file and e.message == error.message and (other := find_word(name, e, scene))
        if other[0] is source
    ]
    if is_newcomer:
        flagged = _bare_uses(source, name, min([index, *flagged]))
    return [
        Remedy(
            f"Change '{name}' to '{spelt(scope)}::{name}'",
            tuple(_qualified(source, at, scope) for at in {index, *flagged}),
            basis=one_of(scopes, f"several namespaces offer '{name}'"),
        )
        for scope in scopes
    ]


def _scope_of(name: str, note: Note, scene: Scene) -> Names | None:
    path = note.file or ""
    if not path.startswith("/"):
        source = source_of(path, scene)
        here = [d for d in source.declaring(name) if source.line_of(d.index) == note.line]
        index = source.index_at(note.line or 1, note.column or 1)
        return min(here, key=lambda declaration: abs(declaration.index - index)).scope if here else None
    written = re.search(rf"((?:\w+::)*)\b{name}\b", note.message)
    if written:
        return names_in(written[1])
    return ("std",) if "/c++/" in path and "candidate" in note.message else None


def _bare_uses(source: Source, name: str, first: int) -> list[int]:
    return [
        at
        for at in source.occurrences(name)
        if at >= first and source.is_bare(at)
        if not any(
            source.looks_declared(other) and source.scopes[other].first <= at <= source.scopes[other].last
            for other in source.occurrences(name)
            if first < other <= at
        )
    ]


def _qualified(source: Source, index: int, scope: Names) -> Edit:
    return source.inserting(index, f"{spelt(scope)}::")
