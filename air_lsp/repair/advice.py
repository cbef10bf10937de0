"""The notes of `air verify`. They change no verdict."""

from collections.abc import Sequence

from air_lsp.contracts.diagnostics import Diagnostic
from air_lsp.patch.changeset import ChangeSet
from air_lsp.repair.bench import Bench
from air_lsp.repair.toolchain import Advisor, Build

_MOST_NOTES = 20


async def advice_on(bench: Bench, judged: ChangeSet, build: Build) -> list[str]:
    """While the shadow holds the change, built."""
    if not build.ok:
        return []
    notes = []
    if repository := bench.checkout.repository:
        notes += [
            f"The build needs {path}, which git does not track. Add it, or a fresh checkout will not have it."
            for path in sorted(build.inputs & await repository.untracked() - bench.checkout.leftovers.paths)
        ]
    if judged and isinstance(bench.builder, Advisor):
        notes += await bench.builder.advice(judged)
    return notes


def new_warning(warning: Diagnostic) -> str:
    code = f" [{warning.code}]" if warning.code else ""
    return f"New warning{f' at {warning.place}' if warning.place else ''}: {warning.message}{code}"


def abridged(notes: Sequence[str]) -> list[str]:
    left = len(notes) - _MOST_NOTES
    return [*notes[:_MOST_NOTES], *[f"There are {left} more notes."] * (left > 0)]
