"""What a change makes out of date in a CMake build, besides objects."""

import glob
from collections.abc import Iterator
from pathlib import Path

from air_cpp.cmake.build_directory import BuildDirectory, is_external_step
from air_cpp.cmake.file_api import Model
from air_cpp.cmake.trace import Trace
from air_cpp.filekinds import is_code
from air_lsp.api import Shadow, Synced, is_prose


def needs_configure(synced: Synced, model: Model, trace: Trace, shadow: Shadow) -> bool:
    # A glob sees a new file only when CMake runs.
    if synced.added_or_removed or synced.disturbed or synced.inherited or synced.outside:
        return True
    return any(
        not (is_code(path) or is_prose(path))
        or path in model.inputs
        or trace.configuring_may_read(path)
        or str(shadow.copied_sources / path) in trace.written
        for path in synced.edited
    )


def discard_generated(synced: Synced, generated: set[Path], shadow: Shadow) -> None:
    """A generator may read more than its rule says, so each one runs again after any change."""
    # A generated file that is committed may need a tool that the user does not have.
    placed = (*synced.edited, *synced.disturbed, *synced.untracked)
    rewritten = {shadow.copied_sources / path for path in placed}
    for path in generated:
        is_built = path.is_relative_to(shadow.copied_build) and not is_external_step(path)
        if is_built or path in rewritten:
            shadow.set_aside.add(path)


def discard_side_effects(directory: BuildDirectory, model: Model, trace: Trace, shadow: Shadow) -> None:
    """What custom commands write without declaring it. A target with such a command is linked again."""
    # What an external project installed is not installed again until the next configure step.
    if not trace.building or trace.has_external_projects:
        return
    plain = [target for target in model.targets if target.name not in trace.with_build_events]
    artifacts = [shadow.copied_build / artifact for target in plain for artifact in target.artifacts]
    # A shared library has links, and a test program may have a list of its cases.
    beside = (path for library in artifacts if ".so" in library.name for path in _versions_of(library))
    lists = (
        path for folder in model.folders for path in (shadow.copied_build / folder).glob("*_tests*.cmake")
    )
    directory.remove_built({*artifacts, *beside, *lists})


def _versions_of(library: Path) -> Iterator[Path]:
    return library.parent.glob(f"{glob.escape(library.name.partition('.so')[0])}.so*")
