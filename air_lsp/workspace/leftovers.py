"""Which untracked files and folders are the user's own, and which were left by a build or a test."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from air_lsp.workspace.tables import Table, load_tables, save_tables

# `written`: by something in the shadow. `needed`: it looks like a leftover, but nothing works without it.
State = Literal["written", "own", "leftover", "needed"]


class Leftovers:
    def __init__(self, record: Path) -> None:
        self._record = record
        self._states: Table = load_tables(record, 1)[0]
        self.untracked: frozenset[str] = frozenset()

    @property
    def paths(self) -> set[str]:
        """These are not copied, as a fresh checkout would not have them."""
        return self._in_state("leftover")

    @property
    def written(self) -> set[str]:
        return self._in_state("written")

    @property
    def unexamined(self) -> set[str]:
        return set(self.untracked) - self.paths - self._in_state("own") - self._in_state("needed")

    def note_written(self, paths: Collection[str]) -> None:
        self.mark(
            [p for p in paths if p in self.untracked and self._states.get(p, "own") == "own"], "written"
        )

    def mark(self, paths: Collection[str], state: State) -> None:
        if paths:
            self._states |= dict.fromkeys(paths, state)
            save_tables(self._record, self._states)

    def _in_state(self, state: State) -> set[str]:
        return {path for path in self.untracked if self._states.get(path) == state}
