"""Files that a build has to make again, kept out of its sight until it has.

Only a file's absence shows whether it is still made. One that comes back the same gets its old time, so that
what was compiled from it stays up to date.
"""

import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path


class SetAside:
    def __init__(self, top: Path) -> None:
        """Every path that is given to it lies under `top`."""
        self._top = top
        self._store = top / "set-aside"

    def add(self, path: Path) -> None:
        if not self._is_inside(path):
            return
        if path.is_symlink():
            path.unlink()
        elif path.is_file():
            _move(path, self._kept(path))

    def put_back(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if self._kept(path).is_file() and not os.path.lexists(path) and self._is_inside(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self._kept(path), path)

    def under(self, folder: Path) -> Iterator[Path]:
        for directory, _, names in os.walk(self._kept(folder)):
            yield from (self._top / Path(directory, name).relative_to(self._store) for name in names)

    def settle(self, *folders: Path) -> set[Path]:
        """Dates and forgets the files that have been made again. Returns those that are different now."""
        different = set()
        for path in [path for folder in folders for path in self.under(folder)]:
            if path.is_file() and not path.is_symlink() and self._is_inside(path):
                kept = self._kept(path)
                filecmp.clear_cache()
                if filecmp.cmp(kept, path, shallow=False):
                    os.utime(path, ns=(kept.stat().st_atime_ns, kept.stat().st_mtime_ns))
                else:
                    # A copy may have been given the time of its original.
                    os.utime(path)
                    different.add(path)
                kept.unlink()
        return different

    def forget(self, folder: Path) -> None:
        shutil.rmtree(self._kept(folder), ignore_errors=True)

    def _kept(self, path: Path) -> Path:
        return self._store / path.relative_to(self._top)

    def _is_inside(self, path: Path) -> bool:
        return path.parent.resolve().is_relative_to(self._top.resolve())


def _move(source: Path, target: Path) -> None:
    # What was a folder may now be a file, and the reverse.
    if target.is_dir():
        shutil.rmtree(target)
    if blocking := next((parent for parent in target.parents if parent.is_file()), None):
        blocking.unlink()
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
