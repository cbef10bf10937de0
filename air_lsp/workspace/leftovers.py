"""Which untracked files and folders are the user's own, and which were left by a build or a test."""

from collections.abc import Collection
from pathlib import Path

from air_lsp.workspace.tables import Table, load_tables, save_tables


class Leftovers:
    def __init__(self, record: Path) -> None:
        self._record = record
        # For each path: `written`, by something in the shadow; then, once examined, `leftover` or `own`.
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
        return set(self.untracked) - self.paths - self._in_state("own")

    def note_written(self, paths: Collection[str]) -> None:
        self._set({path for path in paths if path in self.untracked and path not in self._states}, "written")

    def decide(self, leftovers: Collection[str], own: Collection[str]) -> None:
        self._set(own, "own")
        self._set(leftovers, "leftover")

    def _in_state(self, state: str) -> set[str]:
        return {path for path in self.untracked if self._states.get(path) == state}

    def _set(self, paths: Collection[str], state: str) -> None:
        if paths:
            self._states |= dict.fromkeys(paths, state)
            save_tables(self._record, self._states)
