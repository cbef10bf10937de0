"""The tests of a CMake build: which there are, which of them count, and how they run."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from air_cpp.cmake import ctest
from air_cpp.cmake.cache import Cache
from air_cpp.cmake.file_api import Model, Target
from air_cpp.cmake.graph import BuildGraph
from air_cpp.cmake.presets import Step
from air_cpp.failures.launch import Launch
from air_cpp.filekinds import is_code
from air_lsp.api import Limits, Shadow, TestRun, User


class Suite:
    """Of one configured build directory. It builds nothing, and is cheap to make."""

    def __init__(
        self,
        shadow: Shadow,
        limits: Limits,
        user: User,
        *,
        step: Step,
        target: str | None,
        cache: Cache,
        config: str | None,
        model: Model,
        graph: BuildGraph,
    ) -> None:
        self._limits = limits
        self._target = target
        self._model = model
        self._graph = graph
        self._ctest = ctest.CTest(cache.get("CMAKE_CTEST_COMMAND") or "ctest", config, shadow, limits, user)

    def programs(self) -> list[Target]:
        """The targets that have to be built before the tests run."""
        return self._ctest.programs(self._model)

    async def names(self, *, is_built: bool) -> Collection[str]:
        tests = await self._ctest.tests()
        if not is_built:
            # What was discovered is missing or out of date until its program builds again.
            return [test.name for test in tests if test.declared]
        built = [test for test in tests if not test.name.endswith("_NOT_BUILT")]
        return [name for test in built for name in (test.name, *await self._ctest.cases_in(test))]

    async def run(self, changed: Collection[str]) -> TestRun:
        programs, target, tests = self.programs(), self._target, await self._ctest.tests()
        runnable = ctest.running(tests, [p for p in programs if p.name == target]) if target else tests
        affected = await self._affected_targets(changed) if len(runnable) > 1 else None
        unaffected = [p for p in programs if affected is not None and p.name not in affected]
        later = set(ctest.running(runnable, unaffected)) - set(
            ctest.running(runnable, set(programs) - set(unaffected))
        )
        return await self._ctest.run_in_order(
            [t for t in runnable if t not in later], [t for t in runnable if t in later]
        )

    async def rerun(self, names: Collection[str]) -> TestRun:
        """One at a time, in case they failed by getting in each other's way."""
        tests = ctest.holding(await self._ctest.tests(), names)
        return await self._ctest.run(tests, 1, self._limits.suite_seconds)

    async def launches(self) -> Mapping[str, Launch]:
        return {test.name: test.launch for test in await self._ctest.tests()}

    async def _affected_targets(self, changed: Collection[str]) -> set[str] | None:
        """None if the change may affect any."""
        if not changed or not all(map(is_code, changed)):
            return None
        objects = await self._graph.dependencies({PurePosixPath(path).name for path in changed})
        folders = {part for output in objects for part in output.parts}
        targets = self._model.targets
        compiled = {target.name for target in targets if f"{target.name}.dir" in folders}
        # The file API lists a target's indirect dependencies too.
        return compiled | {target.name for target in targets if not compiled.isdisjoint(target.dependencies)}
