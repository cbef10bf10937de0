"""What a green build does not show: the changed files and lines that it never compiled."""

import asyncio
from pathlib import Path, PurePosixPath

from air_cpp.cmake.file_api import Model
from air_cpp.cmake.graph import BuildGraph
from air_cpp.cmake.presets import PRESET_FILES
from air_cpp.cmake.trace import Trace
from air_cpp.compile_commands import CompileCommand, read_commands
from air_cpp.filekinds import is_cmake, is_code, is_unit
from air_cpp.preprocessing import uncompiled_part
from air_lsp.api import ChangeSet, Shadow, Unverified


async def find_unverified(
    changes: ChangeSet, model: Model, graph: BuildGraph, trace: Trace, shadow: Shadow
) -> list[Unverified]:
    """Every object that depended on a changed file was deleted, so one that exists is proof."""
    dependencies = await graph.dependencies({PurePosixPath(path).name for path in changes.paths})
    commands = await asyncio.to_thread(read_commands, shadow.copied_build) if dependencies else []
    found: list[Unverified] = []
    for change in changes:
        copy = shadow.copied_sources / change.path
        if change.after is None or change.path in model.inputs:
            continue
        if objects := {output for output, inputs in dependencies.items() if copy in inputs}:
            dependents = await asyncio.to_thread(_making, objects, commands, shadow)
            found += await uncompiled_part(change, dependents, shadow, is_included=True)
        elif is_unit(change.path) or not trace.names_file(change.path):
            found.append(
                Unverified(
                    change.path,
                    _why_not_built(change.path, model),
                    "whole" if is_code(change.path) else "unknown",
                )
            )
    return found


def _why_not_built(path: str, model: Model) -> str:
    if is_cmake(path) or path in PRESET_FILES:
        return "this configuration does not read it"
    if not is_code(path):
        return "the build was not seen to read it"
    if not is_unit(path):
        return "nothing that was compiled includes it"
    owner = next((target.name for target in model.targets if path in target.sources), None)
    return f"its target, {owner}, is not part of this build" if owner else "it is in no target of this build"


def _making(objects: set[Path], commands: list[CompileCommand], shadow: Shadow) -> list[CompileCommand]:
    names = {output.name for output in objects}
    return [c for c in commands if c.output.name in names and shadow.outside(c.output) in objects]
