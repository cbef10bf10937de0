"""Turns a repair for one error into a rule that also repairs the other errors of its kind."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice

from air_cpp.fixers.editing import Repair, changes_of
from air_cpp.fixers.scene import Rule, Scene
from air_lsp.api import Candidate, Diagnostic, OutsideCause, weakest

_MOST_ERRORS = 60


Repairer = Callable[[Diagnostic, Scene], Sequence[Repair]]


def rule_of(repairer: Repairer) -> Rule:
    """A sure candidate carries the undisputed repairs of the other errors, which saves a build for each."""

    def undisputed(scene: Scene) -> list[Repair]:
        distinct = {(error.message, error.file): error for error in scene.errors}
        answers = []
        for error in islice(distinct.values(), _MOST_ERRORS):
            # It is reported when the search asks about that error.
            with suppress(OutsideCause):
                answers.append(repairer(error, scene))
        return [found[0] for found in answers if found and not found[0].basis.is_guess]

    def rule(error: Diagnostic, scene: Scene) -> list[Candidate]:
        repairs = [repair for repair in repairer(error, scene) if repair.edits]
        others = [other for other in scene.shared(undisputed) if other not in repairs] if repairs else []
        return [_candidate(repair, [] if repair.basis.is_guess else others, scene) for repair in repairs]

    return rule


def _candidate(repair: Repair, others: list[Repair], scene: Scene) -> Candidate:
    parts = sorted([repair, *(other for other in others if other.edits)], key=lambda part: part.title)
    changes = changes_of((edit for part in parts for edit in part.edits), scene.files)
    if not changes:
        parts, changes = [repair], changes_of(repair.edits, scene.files)
    title = "; ".join(dict.fromkeys(part.title for part in parts))
    return Candidate(title, changes, weakest(part.basis for part in parts))
