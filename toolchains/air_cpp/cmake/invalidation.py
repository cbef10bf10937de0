"""Discards what was made from files that have changed, without trusting any timestamp to do it."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from air_cpp.cmake.graph import BuildGraph
from air_cpp.filekinds import is_cmake, is_code
from air_lsp.api import Shadow, Synced, is_prose, read_text

_WRITES_FILES = re.compile(r"configure_file|\b(WRITE|GENERATE|CONFIGURE)\b", re.IGNORECASE)


def needs_configure(synced: Synced, inputs: frozenset[str], shadow: Shadow) -> bool:
    # A glob sees a new file only when CMake runs.
    if synced.added_or_removed or synced.disturbed or synced.inherited:
        return True
    # CMake does not list a file that a script reads, as it may read VERSION.
    if any(path in inputs or not (is_code(path) or is_prose(path)) for path in synced.edited):
        return True
    return bool(synced.edited) and _may_be_configured_files(synced.edited, inputs, shadow)


async def discard_outputs(synced: Synced, graph: BuildGraph, shadow: Shadow) -> None:
    """An object that exists after the next build was then compiled from the files as they are now."""
    sources = shadow.copied_sources
    edited = {sources / path for path in synced.edited}
    # A new header may be found before another of its name, which no dependency data shows.
    new_names = {PurePosixPath(path).name for path in synced.added_or_removed}
    inherited = defaultdict(list)
    for path in synced.inherited:
        inherited[PurePosixPath(path).name].append(sources / path)

    def is_shadowed_since(output: Path, inputs: list[Path]) -> bool:
        namesakes = {other for path in inputs for other in inherited.get(path.name, ())} - set(inputs)
        return any(other.lstat().st_mtime_ns >= output.stat().st_mtime_ns for other in namesakes)

    names = {path.name for path in edited} | new_names | inherited.keys()
    if not names:
        return
    for output, inputs in (await graph.dependencies(names)).items():
        stale = any(path in edited or path.name in new_names for path in inputs)
        if (stale or is_shadowed_since(output, inputs)) and shadow.owns(output):
            output.unlink()
    # Written just now, a generated file would look up to date, and an edit to it would seem to last.
    if rewritten := edited | {sources / path for path in synced.disturbed}:
        for generated in rewritten & await graph.generated():
            generated.unlink(missing_ok=True)


def _may_be_configured_files(paths: frozenset[str], inputs: frozenset[str], shadow: Shadow) -> bool:
    """Whether CMake itself may write one of these among the sources, as it does `config.h`."""
    names = {PurePosixPath(path).name for path in paths if not path.endswith((".c", ".cc", ".cpp"))}
    stems = {PurePosixPath(path).name.partition(".")[0] for path in paths}
    for path in inputs:
        if not is_cmake(path) or ".h." in path:
            if PurePosixPath(path).name.partition(".")[0] in stems:
                return True
        elif names:
            text = read_text(shadow.copied_sources / path) or ""
            if _WRITES_FILES.search(text) and any(name in text for name in names):
                return True
    return False
