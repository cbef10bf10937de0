"""The main job: from a snapshot to an outcome."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec import Struct

from air_lsp.contracts.diagnostics import Diagnostic
from air_lsp.contracts.reports import Attempt, FixStatus, Gate
from air_lsp.contracts.text import count
from air_lsp.contracts.user import User
from air_lsp.patch.changeset import ChangeSet
from air_lsp.patch.merge import rebase
from air_lsp.repair.bench import Bench
from air_lsp.repair.gates import Judge, Judgement
from air_lsp.repair.search import Search
from air_lsp.repair.toolchain import Candidate, Fixer
from air_lsp.repair.trials import State, Trials


class Offer(Struct, frozen=True):
    title: str
    summary: str
    changes: ChangeSet
    gates: tuple[Gate, ...]
    doubts: tuple[str, ...] = ()


class Result(Struct, frozen=True, kw_only=True):
    status: FixStatus
    summary: str
    gates: tuple[Gate, ...] = ()
    offers: tuple[Offer, ...] = ()
    errors: tuple[Diagnostic, ...]
    remaining: tuple[Diagnostic, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    notes: tuple[str, ...] = ()


class Repair:
    def __init__(self, bench: Bench, judge: Judge, user: User, found: list[Candidate]) -> None:
        """`found` holds what a model found for earlier snapshots, and receives what it finds for this one."""
        self._judge = judge
        self._trials = Trials(bench, judge, user)
        self._found = found

    async def run(
        self, fixers: Sequence[Fixer], ask_model: Callable[[Trials], Awaitable[str | None]]
    ) -> Result:
        trials = self._trials
        if trials.start.build.ok:
            judgement = await self._judge.judge(ChangeSet())
            status: FixStatus = "clean" if judgement.passed else "partial"
            return Result(status=status, summary=judgement.summary, gates=judgement.gates, errors=())
        for earlier in self._found:
            if changes := rebase(earlier.changes, trials.bench.snapshot):
                await trials.attempt(
                    "carried over", Candidate(earlier.title, changes, earlier.doubt), trials.start, ()
                )
        search = Search(trials, fixers, await trials.bench.recent())
        if not trials.solutions:
            await search.explore(trials.start)
        if search.outside_causes and not trials.solutions:
            return await self._unsolved(tuple(search.outside_causes))
        note = None
        if not trials.solutions:
            note = await ask_model(trials)
            self._found += [Candidate(state.title, state.changes) for state in trials.solutions]
        if trials.solutions:
            return self._solved(("other candidates were left untried",) if search.left_rivals else ())
        return await self._unsolved((note,) if note else ())

    def _solved(self, doubts: tuple[str, ...]) -> Result:
        trials = self._trials
        offers = tuple(
            _offer(state, state.judgement, doubts) for state in trials.solutions if state.judgement
        )
        errors, attempts = trials.start.build.errors, tuple(trials.attempts)
        if len(offers) == 1 and not offers[0].doubts:
            summary, gates = offers[0].summary, offers[0].gates
            return Result(
                status="fixed", summary=summary, gates=gates, offers=offers, errors=errors, attempts=attempts
            )
        summary = (
            f"{len(offers)} repairs build but may behave differently, and no test tells them apart"
            if len(offers) > 1
            else f"one repair builds, but {offers[0].doubts[0]}"
        )
        return Result(status="choices", summary=summary, offers=offers, errors=errors, attempts=attempts)

    async def _unsolved(self, notes: tuple[str, ...]) -> Result:
        trials, best = self._trials, self._trials.best
        # Only the outputs that failed were built for a candidate, and there may be errors beyond them.
        build = await trials.bench.build(best.changes) if best.changes and not best.judgement else best.build
        judgement = best.judgement or await self._judge.judge_failure(
            best.changes, build if build.errors else best.build
        )
        left = judgement.errors
        return Result(
            status="partial" if best.changes else "unfixed",
            summary=f"{count(len(left), 'error')} left" if left else judgement.summary,
            gates=judgement.gates,
            offers=(_offer(best, judgement, ()),) if best.changes else (),
            errors=trials.start.build.errors,
            remaining=left,
            attempts=tuple(trials.attempts),
            notes=notes,
        )


def _offer(state: State, judgement: Judgement, doubts: tuple[str, ...]) -> Offer:
    suspicions = judgement.integrity.warnings if judgement.integrity.result == "passed" else ()
    doubts = (*state.doubts, *suspicions, *doubts)
    return Offer(state.title, judgement.summary, state.changes, judgement.gates, doubts)
