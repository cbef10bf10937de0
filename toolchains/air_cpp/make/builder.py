"""Builds and tests in the shadow's copy of the sources, by the project's own commands."""

import asyncio
import os
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from air_cpp.cmake.file_api import Model
from air_cpp.compile_commands import read_commands
from air_cpp.cpp_builder import CppBuilder
from air_cpp.filekinds import MAKEFILES, is_code
from air_cpp.googletest import excerpt
from air_cpp.make.dependents import names_reaching
from air_cpp.make.recording import Recording
from air_cpp.preprocessing import uncompiled_part
from air_lsp.api import Build, ChangeSet, Limits, Shadow, Synced, TestResult, TestRun, Unverified, User

_BINARY = (b"\x7fELF", b"!<ar", b"\xcf\xfa\xed\xfe")


class Commands(Struct, frozen=True):
    """For the shell, in the project's root."""

    build: str
    test: str | None


class MakeBuilder(CppBuilder):
    def __init__(self, commands: Commands, shadow: Shadow, limits: Limits, user: User) -> None:
        super().__init__(shadow, limits, user, shadow.source_dir)
        self._commands = commands
        self._recording = Recording(shadow)

    async def model(self) -> Model:
        return Model()

    async def invalidate(self, synced: Synced) -> None:
        if synced != Synced():
            await asyncio.to_thread(self._discard_outputs, synced)

    async def build(self, first: Collection[str] = ()) -> Build:
        done = await self._steps.build(["sh", "-c", self._commands.build], await self._environment())
        await asyncio.to_thread(self._recording.collect)
        return await self._steps.conclude([done], Model())

    async def unverified(self, changes: ChangeSet) -> Sequence[Unverified]:
        shadow, found = self._shadow, []
        made = await asyncio.to_thread(self._recording.collect)
        commands = [c for c in read_commands(shadow.copied_build) if shadow.outside(c.output).exists()]
        for change in changes:
            name = PurePosixPath(change.path).name
            if change.after is None or (change.path in MAKEFILES and made):
                continue
            reaching = await asyncio.to_thread(names_reaching, [name], shadow.copied_sources)
            suspects = [command for command in commands if command.file.name in reaching]
            found += await uncompiled_part(change, suspects, shadow, is_included=False)
        return found

    async def list_tests(self) -> Collection[str]:
        return [self._commands.test] if self._commands.test else []

    async def run_tests(self, changed: Collection[str] = ()) -> TestRun:
        if not (command := self._commands.test):
            return TestRun((), "")
        self._user.progress("Testing")
        env, seconds = await self._environment(), self._limits.suite_seconds
        done = await self._shadow.run(
            ["sh", "-c", command], cwd=self._shadow.source_dir, env=env, timeout=seconds
        )
        log = self._shadow.with_real_paths(done.output)
        if done.ok or done.ending == "timed out":
            return TestRun((TestResult(command, "passed" if done.ok else "not run"),), log)
        return TestRun((TestResult(command, "failed", excerpt(log.splitlines())),), log)

    async def rerun_tests(self, names: Collection[str]) -> TestRun:
        return await self.run_tests()

    async def _environment(self) -> dict[str, str]:
        return await asyncio.to_thread(self._recording.start) | {"MAKEFLAGS": f"-j{self._limits.jobs}"}

    def _discard_outputs(self, synced: Synced) -> None:
        """A Makefile's own idea of what depends on what is often incomplete, so it is not asked."""
        sources = self._shadow.copied_sources
        changed = synced.edited | synced.added_or_removed
        # The user's own programs and archives were copied with the sources, and must not pass for new.
        binaries = {path for path in changed | synced.inherited if _is_binary(sources / path)}
        for path in binaries:
            os.utime(sources / path, (1, 1))
        edits = changed - binaries - synced.disturbed
        reaching = (
            names_reaching((PurePosixPath(path).name for path in changed), sources) if changed else set()
        )
        everything = not all(map(is_code, edits))
        for output, inputs in self._recording.collect().items():
            is_stale = everything or not inputs or any(path.name in reaching for path in inputs)
            if is_stale and output.is_file() and self._shadow.owns(output):
                output.unlink()


def _is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in _BINARY
