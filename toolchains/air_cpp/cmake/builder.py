"""Builds and tests a CMake project in the shadow."""

import asyncio
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from air_cpp import outside_causes
from air_cpp.cmake.configure import Configuration, Recipe
from air_cpp.cmake.file_api import Model, Target, read_model
from air_cpp.cmake.graph import BuildGraph
from air_cpp.cmake.invalidation import discard_outputs, needs_configure
from air_cpp.cmake.presets import Step
from air_cpp.cmake.proof import find_unverified
from air_cpp.cmake.seed import differing_commands
from air_cpp.cmake.suite import Suite
from air_cpp.cpp_builder import CppBuilder
from air_cpp.failures.launch import Launch
from air_lsp.api import (
    AirError,
    Build,
    ChangeSet,
    Finished,
    Limits,
    Shadow,
    Synced,
    TestRun,
    Unverified,
    User,
    read_text,
)


class CMakeBuilder(CppBuilder):
    def __init__(self, recipe: Recipe, shadow: Shadow, limits: Limits, user: User) -> None:
        super().__init__(shadow, limits, user, shadow.build_dir)
        self._recipe = recipe
        self._configuration = Configuration(recipe, shadow, limits, user)
        self._model: Model | None = None
        self._green = False
        self._has_built_tests = False
        # Make takes a while for each target, even one that is up to date.
        self._built_by_make: set[str] = set()

    async def model(self) -> Model:
        if self._model is None:
            self._model = await asyncio.to_thread(read_model, self._shadow, self._config())
        return self._model

    async def invalidate(self, synced: Synced) -> None:
        if synced == Synced():
            return
        self._green = False
        if await asyncio.to_thread(needs_configure, synced, (await self.model()).inputs, self._shadow):
            self._configuration.expire()
        await discard_outputs(synced, self._graph(), self._shadow)

    async def configure(self) -> Build:
        if self._configuration.is_current:
            return Build(True, (), "")
        return await self._steps.conclude([await self._configure()], await self.model())

    async def build(self, first: Collection[str] = ()) -> Build:
        steps = []
        if not self._configuration.is_current:
            steps.append(await self._configure())
        elif first and "Ninja" in self._generator():
            done = await self._build(sorted(first))
            steps += [] if "unknown target" in done.output else [done]
        if all(step.ok for step in steps):
            await self._check_target()
            steps.append(await self._build([self._recipe.target] if self._recipe.target else []))
        self._green, self._has_built_tests = steps[-1].ok, False
        self._built_by_make = set(re.findall(r"\] Built target (\S+)", steps[-1].output))
        return await self._steps.conclude(steps, await self.model())

    async def unverified(self, changes: ChangeSet) -> Sequence[Unverified]:
        return await find_unverified(
            changes, await self.model(), self._graph(), self._shadow, self._recipe.target
        )

    async def list_tests(self) -> Collection[str]:
        if not self._configuration.is_current:
            return []
        return await (await self._suite()).names(is_built=self._green)

    async def run_tests(self, changed: Collection[str] = ()) -> TestRun:
        suite = await self._suite()
        log = "" if self._recipe.target else await self._build_outside_all(suite.programs())
        self._has_built_tests = True
        run = await suite.run(changed)
        return TestRun(run.results, log + run.log)

    async def rerun_tests(self, names: Collection[str]) -> TestRun:
        suite = await self._suite()
        if not (self._has_built_tests or self._recipe.target):
            await self._build_outside_all(suite.programs())
            self._has_built_tests = True
        return await suite.rerun(names)

    async def build_programs(self, target: str | None) -> str:
        named = [t for t in (await self.model()).targets if t.name == target]
        return await self._build_outside_all(named or (await self._suite()).programs())

    async def test_launches(self) -> Mapping[str, Launch]:
        return await (await self._suite()).launches()

    async def _build_outside_all(self, test_programs: Sequence[Target]) -> str:
        """What `all` leaves out would be missing, or left over from older code. Returns what failed."""
        folder, targets = self._shadow.copied_build, (await self.model()).targets
        loadable = (t for t in targets if t.type in ("EXECUTABLE", "SHARED_LIBRARY", "MODULE_LIBRARY"))
        present = [t for t in loadable if any((folder / artifact).exists() for artifact in t.artifacts)]
        wanted = {t.name: t for t in (*test_programs, *present) if t.name not in self._built_by_make}
        if not wanted or (done := await self._build(sorted(wanted))).ok:
            return ""
        for name, target in wanted.items():
            if len(wanted) == 1 or not (await self._build([name])).ok:
                await asyncio.to_thread(_remove, {folder / path for path in target.artifacts}, folder)
        return self._shadow.with_real_paths(done.output)

    async def _configure(self) -> Finished:
        is_first = not self._configuration.cache().text
        generated = set() if is_first else await self._graph().generated()
        done = await self._configuration.run()
        if done.ok and generated:
            await asyncio.to_thread(
                _remove, generated - await self._graph().generated(), self._shadow.copied_build
            )
        self._model = None
        outside_causes.check_ending(done, "configure step", self._limits)
        if done.ok and is_first and self._recipe.user_cache:
            self.notes += await asyncio.to_thread(differing_commands, self._recipe.user_cache, self._shadow)
        return done

    async def _check_target(self) -> None:
        target, targets = self._recipe.target, (await self.model()).targets
        if target and target not in (t.name for t in targets):
            # CTest alone adds 28 utility targets.
            names = sorted(t.name for t in targets if t.type != "UTILITY") or sorted(t.name for t in targets)
            raise AirError(f"There is no target named {target}. The project has: {', '.join(names[:30])}.")

    async def _build(self, targets: Sequence[str]) -> Finished:
        generator = self._generator()
        if "Ninja" not in generator and "Unix Makefiles" not in generator:
            raise AirError(f"Air builds with Ninja or Make, and this build directory is for {generator}.")
        argv = [self._recipe.cmake, "--build", ".", "--parallel", str(self._limits.jobs)]
        argv += ["--config", config] if (config := self._config()) else []
        argv += ["--target", *targets] if targets else []
        # Keep going, so that every error is seen, and keep each compiler's output in one piece.
        argv += ["--", "-k", "0"] if "Ninja" in generator else ["--", "-k", "--output-sync=target"]
        return await self._steps.build(argv)

    def _generator(self) -> str:
        return self._configuration.cache().get("CMAKE_GENERATOR")

    def _config(self) -> str | None:
        """Of a multi-config generator's configurations, the one that the user built last."""
        cache, user_cache = self._configuration.cache(), self._recipe.user_cache
        if "Multi-Config" not in cache.get("CMAKE_GENERATOR"):
            return None
        configs = cache.get("CMAKE_CONFIGURATION_TYPES").split(";")
        history = (read_text(Path(user_cache.folder, ".ninja_log")) if user_cache else None) or ""
        last = max(configs, key=lambda config: history.rfind(f".dir/{config}/"))
        return last if f".dir/{last}/" in history else cache.get("CMAKE_DEFAULT_BUILD_TYPE") or configs[0]

    def _graph(self) -> BuildGraph:
        return BuildGraph(self._shadow, self._configuration.cache(), self._config())

    async def _suite(self) -> Suite:
        preset = self._recipe.preset
        return Suite(
            self._shadow,
            self._limits,
            self._user,
            step=preset.test if preset else Step(),
            target=self._recipe.target,
            cache=self._configuration.cache(),
            config=self._config(),
            model=await self.model(),
            graph=self._graph(),
        )


def _remove(paths: Collection[Path], folder: Path) -> None:
    for path in paths:
        if path.is_file() and path.resolve().is_relative_to(folder):
            path.unlink()
