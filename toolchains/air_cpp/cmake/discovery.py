"""Finds a project's root, and the build directory that its user works with."""

import contextlib
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from air_cpp.cmake.cache import CACHE, Cache
from air_cpp.cmake.presets import read_presets
from air_lsp.api import read_text

LISTS = "CMakeLists.txt"
_MOST_SUBFOLDERS = 300


def find_root(start: Path) -> Path | None:
    """The nearest directory with a CMakeLists.txt, or the outermost one that adds it."""
    root = None
    for folder in (start, *start.parents):
        if root is None and (cache := Cache.read(folder)) and cache.builds(cache.source_dir.resolve()):
            return cache.source_dir.resolve()
        if (folder / LISTS).is_file():
            if root and not _is_part_of(root, folder):
                break
            root = folder
        if (folder / ".git").exists():
            break
    return root


def find_build_directory(root: Path) -> Cache | None:
    """The one that `compile_commands.json` links to, or else the one that was used last."""
    linked = Cache.read((root / "compile_commands.json").resolve().parent)
    if linked and linked.builds(root):
        return linked
    presets = (preset.build_dir for preset in read_presets(root).values() if preset.build_dir)
    caches = map(Cache.read, {*presets, *_nearby(root, depth=3), *_nearby(root.parent, depth=2)})
    # In a shared directory such as /tmp, someone else's cache would name the programs that Air runs.
    owners = (os.getuid(), root.stat().st_uid)
    usable = [c for c in caches if c and c.builds(root) and c.folder.stat().st_uid in owners]
    return max(usable, key=_last_used, default=None)


def _is_part_of(inner: Path, outer: Path) -> bool:
    if "cmake_minimum_required" not in (read_text(inner / LISTS) or "").lower():
        return True
    mentioned = inner.relative_to(outer).parts[0] in (read_text(outer / LISTS) or "")
    return mentioned and find_build_directory(inner) is None


def _nearby(folder: Path, depth: int) -> Iterator[Path]:
    """Its subfolders, and theirs where the name suggests builds, as in `out/build/debug`."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in islice((entry for entry in entries if entry.is_dir()), _MOST_SUBFOLDERS):
            path = Path(entry.path)
            if os.path.exists(path / CACHE):
                yield path
            elif depth > 1 and ("build" in entry.name.lower() or entry.name in ("out", "bld", "target")):
                yield from _nearby(path, depth - 1)


def _last_used(cache: Cache) -> float:
    traces = (cache.folder / name for name in (CACHE, ".ninja_log", "CMakeFiles"))
    return max(trace.stat().st_mtime for trace in traces if trace.exists())
