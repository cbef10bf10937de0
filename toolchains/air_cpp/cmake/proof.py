"""What a green build does not show: the changed files and lines that it never compiled."""

import asyncio
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from air_cpp.cmake.file_api import Model
from air_cpp.cmake.graph import BuildGraph
from air_cpp.cmake.presets import PRESET_FILES
from air_cpp.compile_commands import CompileCommand, read_commands
from air_cpp.conditionals import changed_branches, kept_lines
from air_cpp.filekinds import is_cmake, is_code, is_unit
from air_lsp.api import ChangeSet, FileChange, Shadow, Unverified

_MOST_UNITS_PREPROCESSED = 8
_SECONDS = 120


async def find_unverified(
    changes: ChangeSet, model: Model, graph: BuildGraph, shadow: Shadow, target: str | None
) -> list[Unverified]:
    """Every object that depended on a changed file was deleted, so one that exists is proof."""
    dependencies = await graph.dependencies({PurePosixPath(path).name for path in changes.paths})
    found: list[Unverified] = []
    for change in changes:
        copy = shadow.copied_sources / change.path
        if change.after is None or change.path in model.inputs:
            continue
        if objects := {output for output, inputs in dependencies.items() if copy in inputs}:
            found += await _inactive_parts(change, objects, shadow)
        elif is_code(change.path) or copy not in await graph.inputs(target):
            found.append(Unverified(change.path, _why_not_built(change.path, model)))
    return found


def _why_not_built(path: str, model: Model) -> str:
    if is_cmake(path) or path in PRESET_FILES:
        return "this configuration does not read it"
    if not is_code(path):
        return "the build does not read it"
    if not is_unit(path):
        return "nothing that was compiled includes it"
    owner = next((target.name for target in model.targets if path in target.sources), None)
    return f"its target, {owner}, is not part of this build" if owner else "it is in no target of this build"


async def _inactive_parts(change: FileChange, objects: set[Path], shadow: Shadow) -> Sequence[Unverified]:
    branches = await asyncio.to_thread(changed_branches, change.before or "", change.after or "")
    unseen = [branch for branch in branches if branch]
    if not unseen:
        return []
    commands = await asyncio.to_thread(read_commands, shadow.copied_build)
    dependents = [command for command in commands if shadow.outside(command.output) in objects]
    for command in dependents[:_MOST_UNITS_PREPROCESSED]:
        kept = await _kept_by(command, shadow.copied_sources / change.path, shadow)
        unseen = [branch for branch in unseen if kept.isdisjoint(branch[:-1])]
        if not unseen:
            return []
    lines = ", ".join(str(branch.start - 1) for branch in unseen)
    reason = f"the change is under a condition (line {lines}) that this build was not seen to compile"
    return [Unverified(change.path, reason, "whole" if len(unseen) == len(branches) else "part")]


async def _kept_by(command: CompileCommand, copy: Path, shadow: Shadow) -> set[int]:
    argv = [*command.without_outputs(), "-E", "-dD", "-dI", "-w"]
    done = await shadow.run(argv, timeout=_SECONDS, cwd=command.directory)

    @cache
    def is_the_file(name: str) -> bool:
        seen = Path(os.path.normpath(command.directory / name))
        return seen.name == copy.name and shadow.outside(seen).resolve() == copy

    return await asyncio.to_thread(kept_lines, done.output, is_the_file)
