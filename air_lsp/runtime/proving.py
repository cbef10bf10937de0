"""The jobs that end in a verdict: `fix`, `edit` and `verify`. It is given only on the current files.

The search and the gates are in `repair/`. `escalation.py` goes beyond the rules, and `reporting.py`
writes down the verdict.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from msgspec import structs

from air_lsp.context.repair_prompt import describe_errors
from air_lsp.contracts.diagnostics import Diagnostic, Excerpt
from air_lsp.contracts.errors import Stale
from air_lsp.contracts.reports import FixReport, VerifyReport
from air_lsp.contracts.text import some
from air_lsp.contracts.user import User
from air_lsp.patch.changeset import ChangeSet, Files
from air_lsp.repair.advice import abridged, advice_on, new_warning
from air_lsp.repair.baseline import Baseline
from air_lsp.repair.bench import Bench
from air_lsp.repair.gates import Author, Demands, Judge
from air_lsp.repair.repair import Offer, Repair, Result
from air_lsp.repair.search import Search
from air_lsp.repair.toolchain import BuildRequest, Candidate
from air_lsp.repair.trials import State, Trials
from air_lsp.runtime.escalation import Escalation
from air_lsp.runtime.reporting import Reporter
from air_lsp.runtime.reproduction import compare_with_log, is_logged
from air_lsp.runtime.site import Site, system_errors
from air_lsp.runtime.workshop import Lease, Workshop
from air_lsp.store.records import Proposal, TurnKind, new_turn_id
from air_lsp.store.session import Session
from air_lsp.workspace.lease import Priority

ReadChanges = Callable[[Files], ChangeSet]

_T = TypeVar("_T")
_MOST_TRIES = 3
_ANALYSED: dict[str, tuple[Author, ...]] = {"never": (), "model": ("model",), "always": ("model", "other")}


@asynccontextmanager
async def open_prover(
    site: Site, user: User, request: BuildRequest, priority: Priority = "foreground", *, waive_integrity: bool
) -> AsyncIterator["Prover"]:
    """Holds the session and the shadow's lease."""
    async with system_errors():
        workshop = await site.workshop(request)
        async with site.session() as session, workshop.lease(user, site.buffers, priority) as lease:
            yield Prover(workshop, lease, session, user, waive_integrity=waive_integrity)


class Prover:
    """Serves one turn."""

    def __init__(
        self, workshop: Workshop, lease: Lease, session: Session, user: User, *, waive_integrity: bool
    ) -> None:
        self._workshop = workshop
        self._settings = workshop.settings
        self._lease = lease
        self._session = session
        self._user = user
        self._demands = Demands(
            waive_integrity=waive_integrity,
            analysed=_ANALYSED[self._settings.analysis],
            analysis_seconds=self._settings.analysis_timeout,
        )
        turn_id = new_turn_id()
        self._escalation = Escalation(turn_id, workshop, lease.mode, session, user)
        self._reporter = Reporter(turn_id, workshop, lease, session, self._demands)
        # What a model found is carried over to newer files. It is not paid for a second time.
        self._found: list[Candidate] = []

    async def fix(
        self,
        kind: TurnKind,
        logged: Sequence[Diagnostic] = (),
        tests: Collection[str] = (),
        *,
        use_model: bool,
    ) -> FixReport:
        """`logged` are errors from a build elsewhere, which this one is meant to reproduce."""
        self._escalation.may_ask = use_model

        async def repair(bench: Bench) -> Result:
            fixers = bench.builder.fixers if self._settings.rule_fixers else ()
            return await (await self._repair(bench)).run(
                fixers, self._escalation.repair, tests, lambda error: not logged or is_logged(logged, error)
            )

        bench, result = await self._on_current_files(repair)
        report = compare_with_log(await self._reporter.fix_report(result), logged)
        what = "failing tests" if result.errors and result.errors[0].stage == "test" else "build"
        await self._reporter.record(
            kind, report, bench, result, f"Fix the {what}.\n\n{describe_errors(result.errors)}"
        )
        return report

    async def edit(self, instruction: str, selection: Excerpt) -> FixReport:
        ask = partial(self._escalation.edit, instruction, selection)

        async def edit(bench: Bench) -> Result:
            return await (await self._repair(bench)).edit(ask)

        bench, result = await self._on_current_files(edit)
        report = await self._reporter.fix_report(result)
        place = f"{selection.path}, lines {selection.first} to {selection.last}"
        await self._reporter.record("edit", report, bench, result, f"{instruction} ({place})")
        return report

    async def verify(
        self, read_changes: ReadChanges, title: str, author: Author = "other", required: Collection[str] = ()
    ) -> VerifyReport:
        """Records a turn, with a proposal if it passes. The `required` tests must pass, whatever they did."""
        report, proposal = await self.propose(read_changes, title, author, required)
        await self._session.turns.record("verify", report, [proposal] if proposal else [])
        return report

    async def verify_own_change(self, since: str | None) -> VerifyReport:
        async def judge(bench: Bench) -> VerifyReport:
            baseline = await Baseline.before_own_change(bench, since)
            judge = Judge(bench, baseline, self._session.artifacts.keep_log, self._demands)
            return await self._verdict(bench, judge, ChangeSet(), "other")

        _, report = await self._on_current_files(judge)
        await self._session.turns.record("verify", report, [])
        return report

    async def check(self, read_changes: ReadChanges) -> VerifyReport:
        """The gates on what an agent has so far. Nothing is recorded."""
        return (await self.propose(read_changes, "", "model"))[0]

    async def propose(
        self, read_changes: ReadChanges, title: str, author: Author, required: Collection[str] = ()
    ) -> tuple[VerifyReport, Proposal | None]:
        async def judge(bench: Bench) -> tuple[ChangeSet, VerifyReport]:
            changes = await asyncio.to_thread(read_changes, bench.snapshot)
            judge = await self._judge(bench)
            judge.required = frozenset(required)
            return changes, await self._verdict(bench, judge, changes, author)

        bench, (changes, report) = await self._on_current_files(judge)
        if not changes or report.status != "passed":
            return report, None
        offer = Offer(title, report.summary, changes, report.gates)
        return report, self._reporter.proposal(bench, offer, required)

    async def mend(self, read_changes: ReadChanges) -> ChangeSet | None:
        """What to add to an agent's change that does not build, if a rule or a remembered repair is sure."""
        if not self._settings.rule_fixers:
            return None
        bench = await self._lease.bench()
        changes, judge = await asyncio.to_thread(read_changes, bench.snapshot), await self._judge(bench)
        trials = Trials(bench, judge, self._user, State(changes, await bench.build(changes)))
        await Search(trials, bench.builder.fixers, changes).explore(trials.start)
        if not trials.solutions:
            await self._escalation.recall_in_run(trials)
        is_sure = len(trials.solutions) == 1 and not trials.solutions[0].doubts
        return changes.inverse().then(trials.solutions[0].changes) if is_sure else None

    async def _verdict(self, bench: Bench, judge: Judge, changes: ChangeSet, author: Author) -> VerifyReport:
        build = await judge.build(changes)
        advice = await advice_on(bench, judge.baseline.leading_to(changes), build)
        judgement = await judge.investigated(changes, await judge.judge(changes, author))
        if build.ok and judge.baseline.leading_to(changes):
            advice += map(new_warning, await judge.baseline.new_warnings(build.warnings))
        return await self._reporter.verify_report(
            changes,
            structs.replace(judgement, notes=(*judge.baseline.notes, *judgement.notes, *abridged(advice))),
        )

    async def _on_current_files(self, job: Callable[[Bench], Awaitable[_T]]) -> tuple[Bench, _T]:
        for number in range(_MOST_TRIES):
            bench = await self._lease.bench()
            try:
                result = await job(bench)
            except Stale as stale:
                cause = str(stale)
                continue
            inputs = await asyncio.to_thread(bench.inputs)
            changed = await self._workshop.changed(inputs, self._lease.buffers(), is_retry=number > 0)
            if not changed:
                return bench, result
            cause = f"{some(changed)} changed while Air was working."
            self._user.progress(f"{some(changed)} changed: verifying again")
        raise Stale(f"{cause} After {_MOST_TRIES} tries there is no verdict on the current files.")

    async def _judge(self, bench: Bench) -> Judge:
        return await Judge.of(bench, self._session.artifacts.keep_log, self._demands)

    async def _repair(self, bench: Bench) -> Repair:
        return Repair(bench, await self._judge(bench), self._user, self._found)
