"""Names that are unknown only because their own declarations failed."""

from air_cpp.fixers.names.tokens import is_name
from air_cpp.fixers.names.unknown import Unknown, place_of
from air_cpp.fixers.scene import Scene


def is_aftermath(unknown: Unknown, scene: Scene) -> bool:
    place = scene.shared(_failed_declarations).get((unknown.error.output, unknown.name))
    return place is not None and place != (unknown.source.path, unknown.index)


def _failed_declarations(scene: Scene) -> dict[tuple[str | None, str], tuple[str, int]]:
    """By the failed step and the name: the file and token of a name that is declared just after an error."""
    found: dict[tuple[str | None, str], tuple[str, int]] = {}
    for error in scene.errors:
        if place := place_of(error, scene):
            source, index = place
            while (word := source.word(index := index + 1)) not in ("", ";", "{", "}", "="):
                if is_name(word) and source.looks_declared(index):
                    found.setdefault((error.output, word), (source.path, index))
    return found
