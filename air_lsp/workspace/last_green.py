"""The sources as they last built, from which to tell what the user has done since."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from air_lsp.contracts.text import encode
from air_lsp.patch.changeset import ChangeSet, FileChange
from air_lsp.workspace.files import read_text
from air_lsp.workspace.snapshot import LINK, Snapshot

# More than this is a branch switch or a merge, and no half-finished edit.
_MOST_CHANGED_FILES = 500


class LastGreen:
    def __init__(self, folder: Path, is_source: Callable[[str], bool]) -> None:
        self._texts = folder / "texts"
        self._record = folder / "digests.json"
        self._is_source = is_source

    def remember(self, snapshot: Snapshot) -> None:
        before, now = self._recorded(), self._digests(snapshot)
        if before == now:
            return
        self._record.unlink(missing_ok=True)
        if not before:
            shutil.rmtree(self._texts, ignore_errors=True)
        self._texts.mkdir(parents=True, exist_ok=True)
        kept = set(before.values())
        for path, digest in now.items():
            if digest not in kept:
                (self._texts / digest).write_bytes(encode(snapshot.read(path) or ""))
        for digest in kept - set(now.values()):
            (self._texts / digest).unlink(missing_ok=True)
        unfinished = self._record.with_suffix(".new")
        unfinished.write_text(json.dumps(now))
        unfinished.replace(self._record)

    def changes_to(self, snapshot: Snapshot) -> ChangeSet:
        before, now = self._recorded(), self._digests(snapshot)
        paths = [path for path in before.keys() | now.keys() if before.get(path) != now.get(path)]
        if not before or len(paths) > _MOST_CHANGED_FILES:
            return ChangeSet()
        return ChangeSet.of(
            FileChange(
                path, read_text(self._texts / before[path]) if path in before else None, snapshot.read(path)
            )
            for path in paths
        )

    def _recorded(self) -> dict[str, str]:
        return dict(json.loads(read_text(self._record) or "{}"))

    def _digests(self, snapshot: Snapshot) -> dict[str, str]:
        entries = snapshot.index.items()
        return {
            path: digest
            for path, (_, digest) in entries
            if self._is_source(path) and not digest.startswith(LINK)
        }
