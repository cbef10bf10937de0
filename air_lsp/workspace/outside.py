"""The files outside the project that its builds have read, such as a library's headers."""

import os
from collections.abc import Iterable
from pathlib import Path

from air_lsp.workspace.scan import signature
from air_lsp.workspace.tables import Table, load_tables, save_tables

# Stands among the paths for the variables that a build is given.
VARIABLES = "$variables"


class OutsideInputs:
    def __init__(self, record: Path, variables: str) -> None:
        self._record = record
        self._variables = variables
        (self._signatures,) = load_tables(record, 1)

    @property
    def signatures(self) -> Table:
        return {path: known for path, known in self._signatures.items() if path != VARIABLES}

    def note(self, paths: Iterable[str], since_ns: int) -> None:
        """A build that began at `since_ns` read them. One that was written since then counts as changed."""
        if new := [path for path in paths if path not in self._signatures]:
            for path in new:
                status = _status(path)
                is_steady = not (status and since_ns <= status.st_ctime_ns <= since_ns + _A_DAY_NS)
                self._signatures[path] = _signature(status) if is_steady else "changing"
            save_tables(self._record, self._signatures)

    def changes(self) -> Table:
        """The new signatures of those that have changed."""
        changed = changed_outside(self.signatures)
        is_same = self._signatures.get(VARIABLES) == self._variables
        return changed if is_same else changed | {VARIABLES: self._variables}

    def accept(self, changes: Table) -> None:
        """Once all that was made from them is discarded."""
        if changes:
            self._signatures |= changes
            save_tables(self._record, self._signatures)


def changed_outside(signatures: Table) -> Table:
    now = ((path, _signature(_status(path))) for path in signatures)
    return {path: current for path, current in now if current != signatures[path]}


# A time beyond this comes from another machine's clock.
_A_DAY_NS = 86_400 * 10**9


def _status(path: str) -> os.stat_result | None:
    """Through links, since an upgrade may only turn a link to another version."""
    try:
        return os.stat(path)
    except OSError:
        return None


def _signature(status: os.stat_result | None) -> str:
    return signature(status) if status else "absent"
