"""Builds and tests a CMake project in the shadow."""

import asyncio
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from air_cpp.cmake import ctest, outside_causes
from air_cpp.cmake.configure import Configuration, Recipe, build_environment
from air_cpp.cmake.file_api import Model, read_model
from air_cpp.cmake.graph import BuildGraph
from air_cpp.cmake.invalidation import discard_outputs, needs_configure
from air_cpp.cmake.proof import find_unverified
from air_cpp.cmake.seed import differing_commands
from air_cpp.editor_database import export_database
from air_cpp.fixers.registry import make_fixers
from air_cpp.logs.parse import LogContext, parse_log
from air_cpp.shadow_clangd import ShadowClangd
from air_lsp.api import (
    AirError,
    Build,
    ChangeSet,
    Diagnostic,
    Finished,
    Limits,
    Shadow,
    Synced,
    TestResult,
    TestRun,
    Unverified,
    User,
    read_text,
)

_PROGRESS = re.compile(r"\[ *(\d+/\d+|\d+%)\]")


class CMakeBuilder:
    def __init__(self, recipe: Recipe, shadow: Shadow, limits: Limits, user: User) -> None:
        self._recipe = recipe
        self._shadow = shadow
        self._limits = limits
        self._user = user
        self._configuration = Configuration(recipe, shadow, limits, user)
        self._clangd = ShadowClangd(shadow)
        self._model: Model | None = None
        self._green = False
        self.fixers = make_fixers(shadow, self.model, self._clangd)
        self.notes: list[str] = []

    async def invalidate(self, synced: Synced) -> None:
        if synced == Synced():
            return
        self._green = False
        if await asyncio.to_thread(needs_configure, synced, (await self.model()).inputs, self._shadow):
            self._configuration.expire()
        await discard_outputs(synced, self._graph(), self._shadow)

    async def build(self) -> Build:
        steps = []
        if not self._configuration.is_current:
            steps.append(await self._configure())
        if all(step.ok for step in steps):
            await self._check_target()
            steps.append(await self._build([self._recipe.target] if self._recipe.target else []))
        self._green = steps[-1].ok
        log = self._shadow.with_real_paths("".join(step.output for step in steps))
        diagnostics = await asyncio.to_thread(self._parse, log)
        if self._green:
            return Build(True, tuple(d for d in diagnostics if d.severity != "error"), log)
        errors = [d for d in diagnostics if d.severity == "error"]
        await asyncio.to_thread(outside_causes.check_cause, log, errors, await self.model(), self._shadow)
        if not errors:
            message = f"The build failed with exit code {steps[-1].code}: {log.strip()[-300:]}"
            diagnostics.append(Diagnostic(stage="build", message=message))
        return Build(False, tuple(diagnostics), log)

    async def unverified(self, changes: ChangeSet) -> Sequence[Unverified]:
        return await find_unverified(
            changes, await self.model(), self._graph(), self._shadow, self._recipe.target
        )

    async def list_tests(self) -> Collection[str]:
        if not self._configuration.is_current:
            return []
        runner = self._ctest()
        tests = await runner.tests()
        if not self._green:
            # What was discovered is missing or out of date until its program builds again.
            return [test.name for test in tests if test.declared]
        built = [test for test in tests if not test.name.endswith("_NOT_BUILT")]
        return [name for test in built for name in (test.name, *await runner.cases_in(test))]

    async def run_tests(self, names: Collection[str] | None = None) -> TestRun:
        runner, model, target = self._ctest(), await self.model(), self._recipe.target
        programs = [program for program in runner.programs(model) if target in (None, program.name)]
        # A test program outside `all` would be missing, or left over from older code.
        if programs and not target and not (done := await self._build([p.name for p in programs])).ok:
            log = self._shadow.with_real_paths(done.output)
            errors = "\n".join(str(d) for d in self._parse(log) if d.severity == "error")
            return TestRun((TestResult("building the test programs", "failed", errors[:4000]),), log)
        tests = await runner.tests()
        if names is not None:
            # One at a time, in case they failed by getting in each other's way.
            return await runner.run(ctest.holding(tests, names), jobs=1)
        built = {Path(artifact).name for program in programs for artifact in program.artifacts}
        runnable = [t for t in tests if not target or built & {Path(word).name for word in t.command}]
        run = await runner.run(runnable, self._limits.jobs)
        others = (TestResult(test.name, "not run") for test in set(tests) - set(runnable))
        return TestRun((*run.results, *others), run.log)

    async def export_for_editor(self) -> bool:
        return await asyncio.to_thread(export_database, self._shadow)

    async def aclose(self) -> None:
        await self._clangd.close()

    async def model(self) -> Model:
        if self._model is None:
            self._model = await asyncio.to_thread(read_model, self._shadow, self._config())
        return self._model

    async def _configure(self) -> Finished:
        is_first = not self._configuration.cache().text
        done = await self._configuration.run()
        self._model = None
        outside_causes.check_ending(done, "configure step", self._limits)
        if done.ok and is_first and self._recipe.user_cache:
            self.notes += await asyncio.to_thread(differing_commands, self._recipe.user_cache, self._shadow)
        return done

    async def _check_target(self) -> None:
        target = self._recipe.target
        if target and target not in (names := sorted(t.name for t in (await self.model()).targets)):
            raise AirError(f"There is no target named {target}. The project has: {', '.join(names[:30])}.")

    async def _build(self, targets: Sequence[str]) -> Finished:
        generator = self._configuration.cache().get("CMAKE_GENERATOR")
        if "Ninja" not in generator and "Unix Makefiles" not in generator:
            raise AirError(f"Air builds with Ninja or Make, and this build directory is for {generator}.")
        argv = [self._recipe.cmake, "--build", ".", "--parallel", str(self._limits.jobs)]
        argv += ["--config", config] if (config := self._config()) else []
        argv += ["--target", *targets] if targets else []
        # Keep going, so that every error is seen, and keep each compiler's output in one piece.
        argv += ["--", "-k", "0"] if "Ninja" in generator else ["--", "-k", "--output-sync=target"]

        def on_line(line: str) -> None:
            if step := _PROGRESS.match(line):
                self._user.progress(f"Building [{step[1]}]")

        self._user.progress("Building")
        done = await self._shadow.run(
            argv, timeout=self._limits.build_seconds, env=build_environment(self._shadow), on_line=on_line
        )
        outside_causes.check_ending(done, "build", self._limits)
        return done

    def _parse(self, log: str) -> list[Diagnostic]:
        shadow = self._shadow

        def read(path: str) -> str | None:
            return read_text(shadow.outside(shadow.source_dir / path))

        return parse_log(log, LogContext(shadow.layout.root, shadow.build_dir, read))

    def _config(self) -> str | None:
        """Of a multi-config generator's configurations, the one that the user built last."""
        cache, user_cache = self._configuration.cache(), self._recipe.user_cache
        if "Multi-Config" not in cache.get("CMAKE_GENERATOR"):
            return None
        configs = cache.get("CMAKE_CONFIGURATION_TYPES").split(";")
        history = (read_text(user_cache.folder / ".ninja_log") if user_cache else None) or ""
        last = max(configs, key=lambda config: history.rfind(f".dir/{config}/"))
        return last if f".dir/{last}/" in history else cache.get("CMAKE_DEFAULT_BUILD_TYPE") or configs[0]

    def _graph(self) -> BuildGraph:
        return BuildGraph(self._shadow, self._configuration.cache(), self._config())

    def _ctest(self) -> ctest.CTest:
        program = self._configuration.cache().get("CMAKE_CTEST_COMMAND") or "ctest"
        return ctest.CTest(program, self._config(), self._shadow, self._limits, self._user)
