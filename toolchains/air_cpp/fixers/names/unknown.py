"""Reads, from either compiler's words, which name it could not find and where that name stands."""

import re
from dataclasses import dataclass

from air_cpp.filekinds import is_code
from air_cpp.fixers.names.outline import Names
from air_cpp.fixers.names.source import Source, source_of
from air_cpp.fixers.names.tokens import is_name
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic

_NAME = r"'(?:[^']*::)?(?P<name>\w+)'"
_OWNER = r"'(?P<owner>[^']+)'(?: \{aka '(?P<aka>[^']+)'\})?"
_MESSAGES = [
    re.compile(pattern)
    for pattern in (
        rf"{_NAME} (?:was not declared|undeclared|has not been declared|is not a namespace-name)",
        rf"{_NAME} (?:in (?:namespace )?{_OWNER} )?does not name a (?:template )?type",
        rf"{_NAME} is not a (?:member of {_OWNER}|class, namespace, or enumeration|class or namespace)",
        rf"{_OWNER} has no (?:non-static data )?member named {_NAME}",
        rf"class {_OWNER} does not have any field named {_NAME}",
        rf"there are no arguments to {_NAME} that depend",
        rf"(?:use of undeclared identifier|unknown (?:type|template) name) {_NAME}(?!; use ')",
        rf"(?:implicit declaration of|call to undeclared(?: library)?) function {_NAME}",
        rf"no (?:member|type|template|struct|class|namespace) named {_NAME}(?: in (?:namespace )?{_OWNER})?",
        rf"field designator {_NAME} does not refer to any field in type {_OWNER}",
        rf"member initializer {_NAME} does not name",
        rf"explicit qualification required to use member {_NAME}",
    )
]
# These name nothing, and point at the name or just after it.
_NAMELESS = re.compile(r"expected (?:class[- ]name|template-name|namespace name|type-specifier)")
_AFTERMATH = re.compile(r"variable or field '\w+' declared void")
_SUGGESTION = re.compile(r"(?:did you mean|suggested alternative:) '([\w:]+)'")
_REACH = 12


@dataclass(frozen=True)
class Unknown:
    name: str
    source: Source
    index: int
    error: Diagnostic
    # The class or namespace in which the compiler looked, if it says.
    owner: Names = ()
    suggestion: str = ""

    @property
    def qualifier(self) -> Names:
        return self.source.qualifier(self.index)

    @property
    def is_member(self) -> bool:
        return self.source.is_member_access(self.index)

    @property
    def is_bare(self) -> bool:
        return self.source.is_bare(self.index)

    def repeats(self) -> list[int]:
        """GCC reports a name once in each function, though it is as unknown each time that it recurs."""
        source, scope = self.source, self.source.scopes[self.index]
        if not self.is_bare or scope.kind != "function":
            return [self.index]
        found = [self.index]
        for index in source.occurrences(self.name):
            if self.index < index < scope.last and source.is_bare(index):
                if source.looks_declared(index):
                    break
                found.append(index)
        return found


def unknown_of(error: Diagnostic, scene: Scene) -> Unknown | None:
    if _AFTERMATH.match(error.message):
        # GCC says this first, when the type of a parameter is unknown.
        later = (
            e for e in scene.errors if e.file == error.file and 0 <= (e.line or 0) - (error.line or 0) < 5
        )
        error = next((e for e in later if not _AFTERMATH.match(e.message)), error)
    found = next(filter(None, (pattern.match(error.message) for pattern in _MESSAGES)), None)
    if not (found or _NAMELESS.match(error.message)) or not (place := place_of(error, scene)):
        return None
    source, index = place
    if not found:
        index -= not is_name(source.word(index))
        while source.word(index + 1) == "::":
            index += 2
        return Unknown(source.word(index), source, index, error) if is_name(source.word(index)) else None
    place = find_word(found["name"], error, scene)
    if not place:
        return None
    groups = found.groupdict()
    suggested = _SUGGESTION.search(" ".join([error.message, *(note.message for note in error.notes)]))
    owner = names_in(groups.get("aka") or groups.get("owner") or "")
    return Unknown(found["name"], *place, error, owner, suggested[1] if suggested else "")


def unknowns(scene: Scene) -> list[Unknown]:
    """Of the whole build, each place once. Use it through `scene.shared`."""
    distinct = {(error.place, error.message): error for error in reversed(scene.errors)}
    return [unknown for error in reversed(distinct.values()) if (unknown := unknown_of(error, scene))]


def place_of(error: Diagnostic, scene: Scene) -> tuple[Source, int] | None:
    return _place(error.file, error.line, error.column, scene)


def find_word(word: str, error: Diagnostic, scene: Scene) -> tuple[Source, int] | None:
    """The token that an error is about: near its place, or in a macro that was expanded there."""
    macros = [note for note in error.notes if "macro" in note.message]
    places = [_place(at.file, at.line, at.column, scene) for at in macros]
    places.insert(0, place_of(error, scene))
    for reach in (0, _REACH):
        for source, index in filter(None, places):
            near = [at for at in source.occurrences(word) if abs(at - index) <= reach]
            if near:
                return source, min(near, key=lambda at: (at < index, abs(at - index)))
    return None


def names_in(spelling: str) -> Names:
    """`const struct a::B<int>*` as `("a", "B")`."""
    plain = re.sub(r"(?:\{anonymous\}|\(anonymous namespace\)|__cxx11|__1)::", "", spelling)
    while (shorter := re.sub(r"<[^<>]*>", "", plain)) != plain:
        plain = shorter
    return tuple(filter(is_name, re.findall(r"\w+", plain)))


def _place(path: str | None, line: int | None, column: int | None, scene: Scene) -> tuple[Source, int] | None:
    if not (path and line) or path.startswith("/") or not is_code(path):
        return None
    source = source_of(path, scene)
    return (source, source.index_at(line, column or 1)) if source.tokens else None
