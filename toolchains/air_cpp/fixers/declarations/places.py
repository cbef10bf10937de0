"""From diagnostics to tokens, and from edits to candidates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from air_cpp.filekinds import is_code
from air_cpp.fixers.declarations.source import Source, read_source
from air_cpp.fixers.editing import Repair, changes_of
from air_cpp.fixers.scene import Scene
from air_lsp.api import Candidate, Diagnostic, Note, one_of, weakest

_MOST_TITLES = 3


class Place(NamedTuple):
    source: Source
    at: int


def source_of(path: str, scene: Scene) -> Source:
    return read_source(path, scene.text(path))


def earlier_source(path: str, scene: Scene) -> Source | None:
    """The file before the user's recent change, if they changed it."""
    return next((read_source(path, c.before) for c in scene.recent if c.path == path and c.before), None)


def is_own(path: str | None) -> bool:
    return path is not None and not path.startswith("/") and is_code(path)


def place_of(report: Diagnostic | Note, scene: Scene) -> Place | None:
    if not (report.file and report.line and is_own(report.file)):
        return None
    source = source_of(report.file, scene)
    at = min(source.at(report.line, report.column or 1), len(source) - 1)
    return Place(source, at) if at >= 0 else None


def places_of(error: Diagnostic, scene: Scene) -> Iterator[Place]:
    """For an error inside a macro, first the place where the outermost macro is used."""
    uses = [note for note in error.notes if note.message.startswith("in expansion of macro")]
    reports: list[Diagnostic | Note] = [*uses[-1:], error]
    return (place for report in reports if (place := place_of(report, scene)))


def reports_of(error: Diagnostic) -> list[Diagnostic | Note]:
    return [error, *error.notes]


def same_step(error: Diagnostic, scene: Scene) -> list[Diagnostic]:
    return [other for other in scene.errors if other.output == error.output]


def offer(repairs: Iterable[Repair | None], scene: Scene) -> list[Candidate]:
    found = (repair for repair in repairs if repair and repair.edits)
    return [Candidate(r.title, changes_of(r.edits, scene.files), r.basis) for r in found]


def offer_rivals(repairs: Sequence[Repair], doubt: str, scene: Scene) -> list[Candidate]:
    """All the readings that there are."""
    return offer((r._replace(basis=weakest([r.basis, one_of(repairs, doubt)])) for r in repairs), scene)


def offer_for_all(
    error: Diagnostic, scene: Scene, repair: Callable[[Diagnostic, Scene], Repair | None]
) -> list[Candidate]:
    """One candidate for this error and for those of its kind behind it, which saves a build for each."""
    first = repair(error, scene)
    if not first or first.basis.is_guess:
        return offer([first], scene)
    taken = [first]
    for other in same_step(error, scene):
        found = None if other == error else repair(other, scene)
        if found and not (found.basis.is_guess or any(_collide(found, other) for other in taken)):
            taken.append(found)
    return offer([together(taken)], scene)


def together(repairs: Sequence[Repair]) -> Repair:
    titles = list(dict.fromkeys(repair.title for repair in repairs))
    more = f"; and {len(titles) - _MOST_TITLES} more" if len(titles) > _MOST_TITLES else ""
    edits = [edit for repair in repairs for edit in repair.edits]
    return Repair("; ".join(titles[:_MOST_TITLES]) + more, edits, weakest(repair.basis for repair in repairs))


def _collide(one: Repair, other: Repair) -> bool:
    return any(
        a != b and a.path == b.path and a.start < b.end and b.start < a.end
        for a in one.edits
        for b in other.edits
    )
