"""The names that an error may be about, when a change was left half made."""

import re

from air_cpp.fixers.names.unknown import names_in, place_of, unknown_of
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic

_DEFINITION = re.compile(
    r"no declaration matches|out-of-line definition of|should have been declared inside"
    r"|is not a static data member"
)
_OVERRIDE = re.compile(r"marked '(?:override|final)'|abstract (?:class )?type|abstract class")
# What a constructor looks like once its class has another name.
_CONSTRUCTOR = re.compile(
    r"forbids declaration of|a type specifier is required|expected (?:class.name|the class name)"
)


def names_at_fault(error: Diagnostic, scene: Scene) -> list[str]:
    if error.symbol:
        return list(names_in(error.symbol.partition("(")[0].partition("[")[0])[-2:])
    if unknown := unknown_of(error, scene):
        return [unknown.name, *unknown.qualifier]
    if _OVERRIDE.search(error.message) or is_about_definition(error):
        pure = [name for note in error.notes for name in re.findall(r"(\w+)(?:\(|' in ')", note.message)]
        return [*_words_at(error, scene), *pure]
    is_plausible = _CONSTRUCTOR.search(error.message) or re.search("incomplete|expected", error.message)
    quoted = [name for text in re.findall(r"'([^']+)'", error.message) for name in names_in(text)[-1:]]
    return [*_words_at(error, scene), *quoted] if is_plausible and scene.recent else []


def is_about_definition(error: Diagnostic) -> bool:
    return bool(_DEFINITION.search(error.message))


def _words_at(error: Diagnostic, scene: Scene) -> list[str]:
    if not (place := place_of(error, scene)):
        return []
    source, index = place
    line = source.line_of(index)
    declared = [d for d in source.declarations if source.line_of(d.index) == line]
    return [
        *(d.name for d in sorted(declared, key=lambda d: abs(d.index - index))),
        *names_in(source.word(index)),
    ]
