"""Names that are unknown only because their own declarations failed."""

from air_cpp.fixers.names.tokens import is_name
from air_cpp.fixers.names.unknown import Unknown, place_of
from air_cpp.fixers.scene import Scene


def is_aftermath(unknown: Unknown, scene: Scene) -> bool:
    return (unknown.error.output, unknown.name) in scene.shared(_failed_declarations)


def _failed_declarations(scene: Scene) -> set[tuple[str | None, str]]:
    """Each name that is declared just after an error, with the step that failed."""
    found = set()
    for error in scene.errors:
        if place := place_of(error, scene):
            source, index = place
            while (word := source.word(index := index + 1)) not in ("", ";", "{", "}", "="):
                if is_name(word) and source.looks_declared(index):
                    found.add((error.output, word))
    return found
