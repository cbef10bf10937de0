"""Which untracked files and folders are the user's own, and which were left by a build or a test."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from air_lsp.workspace.tables import Table, load_tables, save_tables

# `written`, by something in the shadow, and `makeable`, by a rule of the build, are yet to be examined.
# `needed` was one of those, and is no leftover after all.
State = Literal["written", "makeable", "own", "leftover", "needed"]


class Leftovers:
    def __init__(self, record: Path) -> None:
        self._record = record
        self._states: Table = load_tables(record, 1)[0]
        self._on_trial: Collection[str] = ()
        self.untracked: frozenset[str] = frozenset()

    @property
    def paths(self) -> set[str]:
        """These are not copied, as a fresh checkout would not have them."""
        return self.in_state("leftover").union(self._on_trial)

    @property
    def unexamined(self) -> set[str]:
        return {path for path in self.untracked if self._states.get(path) in (None, "written", "makeable")}

    def in_state(self, state: State) -> set[str]:
        return {path for path in self.untracked if self._states.get(path) == state}

    def suspect(self, paths: Collection[str], state: Literal["written", "makeable"]) -> None:
        earlier = (None, "own", "makeable" if state == "written" else None)
        self.mark([p for p in self.untracked.intersection(paths) if self._states.get(p) in earlier], state)

    def mark(self, paths: Collection[str], state: State) -> None:
        if paths:
            self._states |= dict.fromkeys(paths, state)
            save_tables(self._record, self._states)

    @contextmanager
    def trying_without(self, paths: Collection[str]) -> Iterator[None]:
        self._on_trial = paths
        try:
            yield
        finally:
            self._on_trial = ()
