"""Builds and tests in the shadow's copy of the sources, by the project's own commands."""

import asyncio
import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from msgspec import Struct, structs

from air_cpp.cmake.file_api import Model
from air_cpp.compile_commands import CompileCommand, read_commands
from air_cpp.cpp_builder import CppBuilder
from air_cpp.filekinds import MAKEFILES, is_code
from air_cpp.make.dependents import names_reaching
from air_cpp.make.invalidation import discard_outputs, refuse_ways_out
from air_cpp.make.recording import Recording, forced_includes
from air_cpp.make.testing import run_test_command
from air_cpp.preprocessing import uncompiled_part
from air_lsp.api import Build, ChangeSet, Limits, Shadow, Synced, TestRun, Unverified, User

_ABSENT = re.compile(r"No such file|file not found")
_FAILED_STEP = re.compile(r"^g?make(\[\d+\])?: \*\*\* ", re.MULTILINE)


class Commands(Struct, frozen=True):
    """For the shell, in the project's root."""

    build: str
    test: str | None
    # Set if `test` is only a guess from the name of a target.
    test_goal: str | None


class MakeBuilder(CppBuilder):
    def __init__(self, commands: Commands, shadow: Shadow, limits: Limits, user: User) -> None:
        super().__init__(shadow, limits, user, shadow.source_dir)
        self._commands = commands
        self._recording = Recording(shadow)

    async def model(self) -> Model:
        return Model()

    async def invalidate(self, synced: Synced) -> None:
        if self._shadow.mode == "mirror":
            await asyncio.to_thread(refuse_ways_out, synced, self._shadow)
        if synced != Synced():
            recorded = await asyncio.to_thread(self._recording.collect)
            await asyncio.to_thread(discard_outputs, synced, recorded, self._shadow)

    async def build(self, first: Collection[str] = ()) -> Build:
        build = await self._build(self._limits.jobs)
        if not build.ok and await asyncio.to_thread(self._bring_prebuilt_objects, build.log):
            build = await self._build(self._limits.jobs)
        # Many a Makefile works only one step at a time: in parallel, a file is needed before it is made.
        if self._limits.jobs > 1 and any(
            e.stage != "compile" or _ABSENT.search(e.message) for e in build.errors
        ):
            return await self._build(jobs=1)
        return build

    async def unverified(self, changes: ChangeSet) -> Sequence[Unverified]:
        shadow, found = self._shadow, []
        await asyncio.to_thread(self._recording.collect)
        commands = [c for c in read_commands(shadow.copied_build) if shadow.outside(c.output).exists()]
        for change in changes:
            if change.after is None or change.path in MAKEFILES:
                continue
            if not (commands and is_code(change.path)):
                found.append(Unverified(change.path, "the build was not seen to read it", "unknown"))
                continue
            reaching = await asyncio.to_thread(
                names_reaching, [PurePosixPath(change.path).name], shadow.copied_sources
            )
            found += await uncompiled_part(
                change, _nearest_first(commands, reaching), shadow, is_included=False
            )
        return found

    async def list_tests(self) -> Collection[str]:
        return [self._commands.test] if self._commands.test else []

    async def run_tests(self, changed: Collection[str] = ()) -> TestRun:
        if not (command := self._commands.test):
            return TestRun((), "")
        self._user.progress("Testing")
        env = await self._environment(jobs=1)
        return await run_test_command(command, self._commands.test_goal, env, self._shadow, self._limits)

    async def rerun_tests(self, names: Collection[str]) -> TestRun:
        return await self.run_tests()

    async def _build(self, jobs: int) -> Build:
        done = await self._steps.build(["sh", "-c", self._commands.build], await self._environment(jobs))
        await asyncio.to_thread(self._recording.collect)
        # A loop over directories exits with the status of the last one alone.
        if _FAILED_STEP.search(done.output):
            done = structs.replace(done, code=done.code or 2)
        return await self._steps.conclude([done], Model())

    async def _environment(self, jobs: int) -> dict[str, str]:
        return await asyncio.to_thread(self._recording.start) | {"MAKEFLAGS": f"-j{jobs}"}

    def _bring_prebuilt_objects(self, log: str) -> bool:
        """Objects are not copied, but one that Make has no rule for is the project's own."""
        root, brought = self._shadow.layout.root, False
        for name in re.findall(r"No rule to make target .([^']+\.o)'", log):
            source, copy = root / name, self._shadow.copied_sources / name
            if source.is_file() and not copy.exists() and copy.parent.is_dir() and self._shadow.owns(copy):
                brought = bool(shutil.copyfile(source, copy))
        return brought


def _nearest_first(commands: Sequence[CompileCommand], ranks: dict[str, int]) -> list[CompileCommand]:
    """Those that may have read a file. Only the first few are asked."""
    ranked: dict[CompileCommand, int] = {}
    for command in commands:
        names = (command.file.name, *(PurePosixPath(path).name for path in forced_includes(command.argv)))
        if known := [ranks[name] for name in names if name in ranks]:
            ranked[command] = min(known)
    return sorted(ranked, key=ranked.__getitem__)
