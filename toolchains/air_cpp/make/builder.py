"""Builds and tests in the shadow's copy of the sources, by the project's own commands."""

import asyncio
import os
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct, structs

from air_cpp.build_steps import now_ns
from air_cpp.cmake.file_api import Model
from air_cpp.cpp_builder import CppBuilder
from air_cpp.dependencies import Locator, discard_outdated
from air_cpp.filekinds import MAKEFILES, is_code, is_makefile
from air_cpp.make.invalidation import (
    discard_outputs,
    is_used_by_make,
    put_back_depfiles,
    refuse_ways_out,
    with_a_rule,
)
from air_cpp.make.recording import NAMING_MAKEFILES, Recording
from air_cpp.make.testing import run_test_command
from air_cpp.preprocessing import uncompiled_part
from air_lsp.api import Build, ChangeSet, Limits, Shadow, Synced, TestRun, Unverified, User

_ABSENT = re.compile(r"No such file|file not found")
_OUTSIDE = re.compile(r"(?<![^\s=<\"'])(?:\.\.)?/[^\s;:\"')]+")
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
        self._recording = Recording(shadow, limits)

    async def model(self) -> Model:
        return Model()

    async def invalidate(self, synced: Synced) -> None:
        if self._shadow.mode == "mirror":
            await asyncio.to_thread(refuse_ways_out, synced, self._shadow)
        if synced != Synced():
            self._steps.warnings.forget_unplaced(of_configuring=False)
            recorded = await asyncio.to_thread(self._recording.outputs)
            await asyncio.to_thread(discard_outputs, synced, recorded, self._shadow)

    async def build(self, first: Collection[str] = ()) -> Build:
        await self._generate()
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
        found, is_recorded = [], bool(await asyncio.to_thread(self._recording.dependencies))
        sources = self._shadow.copied_sources
        for change in changes:
            if change.after is None or is_makefile(change.path):
                continue
            if readers := await asyncio.to_thread(self._recording.readers, sources / change.path):
                found += await uncompiled_part(change, readers, self._shadow, is_included=True)
            elif await asyncio.to_thread(is_used_by_make, change.path, sources):
                continue
            elif is_recorded and is_code(change.path):
                found.append(Unverified(change.path, "no compiler was seen to read it"))
            else:
                found.append(Unverified(change.path, "the build was not seen to read it", "unknown"))
        return found

    async def list_tests(self) -> Collection[str]:
        return [self._commands.test] if self._commands.test else []

    async def run_tests(self, changed: Collection[str] = ()) -> TestRun:
        if not (command := self._commands.test):
            return TestRun((), "")
        self._user.progress("Testing")
        env = await self._environment(jobs=1)
        run = await run_test_command(command, self._commands.test_goal, env, self._shadow, self._limits)
        await self._recording.collect()
        return run

    async def rerun_tests(self, names: Collection[str]) -> TestRun:
        return await self.run_tests()

    async def _generate(self) -> None:
        """Generated sources first: one that comes back the same then costs no compilation."""
        shadow, sources = self._shadow, self._shadow.copied_sources
        dependencies = await asyncio.to_thread(self._recording.dependencies)
        read = set[str]().union(*dependencies.values())
        wanted = await asyncio.to_thread(
            lambda: [p for p in shadow.set_aside.under(sources) if str(p) in read]
        )
        if wanted and self._commands.build.startswith("make --keep-going"):
            await self._steps.build(["sh", "-c", _making(wanted, sources)], await self._environment(1))
            await self._recording.collect()
            # Out of its turn a file may come out wrong, so only one that is as before is kept.
            for path in await asyncio.to_thread(shadow.set_aside.settle, sources):
                path.unlink()
            dependencies = await asyncio.to_thread(self._recording.dependencies)
        await asyncio.to_thread(discard_outdated, dependencies, shadow)
        await asyncio.to_thread(put_back_depfiles, await asyncio.to_thread(self._recording.outputs), shadow)
        await asyncio.to_thread(shadow.set_aside.forget, sources)

    async def _build(self, jobs: int) -> Build:
        began_ns = now_ns()
        done = await self._steps.build(["sh", "-c", self._commands.build], await self._environment(jobs))
        await self._recording.collect()
        # A loop over directories exits with the status of the last one alone.
        if _FAILED_STEP.search(done.output):
            done = structs.replace(done, code=done.code or 2)
        dependencies = await asyncio.to_thread(self._recording.dependencies)
        named = await asyncio.to_thread(self._files_named_in, done.output)
        build = await self._steps.conclude([done], Model(), began_ns, dependencies, named)
        makeable = await asyncio.to_thread(with_a_rule, build.inputs, self._shadow.copied_sources)
        return structs.replace(build, makeable=makeable)

    def _files_named_in(self, log: str) -> set[str]:
        """Make prints its commands, and so what a generator reads outside the project."""
        locator, folder = Locator(self._shadow), str(self._shadow.source_dir)
        paths = (locator.find(folder, word) for word in set(_OUTSIDE.findall(log)))
        return {path for path in paths if os.path.isfile(path) and not path.startswith("/proc/")}

    async def _environment(self, jobs: int) -> dict[str, str]:
        return await asyncio.to_thread(self._recording.start) | {"MAKEFLAGS": f"-j{jobs} {NAMING_MAKEFILES}"}

    def _bring_prebuilt_objects(self, log: str) -> bool:
        """Objects are not copied, but one that Make has no rule for is the project's own."""
        root, brought = self._shadow.layout.root, False
        for name in re.findall(r"No rule to make target .([^']+\.o)'", log):
            source, copy = root / name, self._shadow.copied_sources / name
            if source.is_file() and not copy.exists() and copy.parent.is_dir() and self._shadow.owns(copy):
                brought = bool(shutil.copyfile(source, copy))
        return brought


def _making(files: Sequence[Path], sources: Path) -> str:
    """Each by the nearest Makefile."""
    goals = defaultdict(list)
    for file in sorted(files):
        folders = (folder for folder in file.parents if folder.is_relative_to(sources))
        folder = next((f for f in folders if any((f / name).exists() for name in MAKEFILES)), sources)
        goals[str(folder.relative_to(sources))].append(str(file.relative_to(folder)))
    return "; ".join(
        shlex.join(["make", "-k", "-C", folder, "--", *names]) for folder, names in goals.items()
    )
