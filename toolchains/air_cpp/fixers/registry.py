"""The fixers, in the order in which they are asked."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from air_cpp.cmake.file_api import Model
from air_cpp.fixers.scene import Rule, Scene
from air_cpp.fixers.suggestions import ClangdQuickFixes, CompilerFixIts
from air_cpp.shadow_clangd import ShadowClangd
from air_lsp.api import Candidate, ChangeSet, Diagnostic, Finished, Fixer, Problem, Shadow


def make_fixers(
    shadow: Shadow, model: Callable[[], Awaitable[Model]], clangd: ShadowClangd
) -> Sequence[Fixer]:
    """Rules cost no more than a fix-it and write what a maintainer would, so they come first."""
    return (RuleFixer(shadow, model), CompilerFixIts(), ClangdQuickFixes(clangd))


class RuleFixer:
    name = "rule"

    def __init__(self, shadow: Shadow, model: Callable[[], Awaitable[Model]]) -> None:
        self._shadow = shadow
        self._model = model
        self._last: tuple[Problem, Scene] | None = None

    async def propose(self, error: Diagnostic, problem: Problem) -> Sequence[Candidate]:
        if self._last is None or self._last[0] is not problem:
            self._last = problem, Scene(problem, await self._model(), self._shadow, self._runner())
        return await asyncio.to_thread(_apply_rules, error, self._last[1])

    def _runner(self) -> Callable[[Sequence[str], Path | None, float], Finished]:
        loop = asyncio.get_running_loop()

        def run(argv: Sequence[str], cwd: Path | None, timeout: float) -> Finished:
            return asyncio.run_coroutine_threadsafe(
                self._shadow.run(argv, cwd=cwd, timeout=timeout), loop
            ).result()

        return run


def _apply_rules(error: Diagnostic, scene: Scene) -> list[Candidate]:
    by_change: dict[ChangeSet, Candidate] = {}
    for candidate in (candidate for rule in _rules() for candidate in rule(error, scene)):
        if candidate.changes:
            by_change.setdefault(candidate.changes, candidate)
    return list(by_change.values())


def _rules() -> Sequence[Rule]:
    # Imported here, because a build that is green needs none of them.
    from air_cpp.fixers import building, declarations, linking, names, unfinished, warnings

    groups = (unfinished, names, declarations, warnings, linking, building)
    return [rule for group in groups for rule in group.RULES]
