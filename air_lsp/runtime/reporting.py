"""Turns what the gates found into a turn's report and its proposals."""

import asyncio
from collections.abc import Collection, Sequence

from air_lsp.context.retelling import retell
from air_lsp.contracts.reports import Choice, FixReport, VerifyReport
from air_lsp.patch.changeset import ChangeSet
from air_lsp.patch.git_diff import to_diff
from air_lsp.repair.bench import Bench
from air_lsp.repair.gates import Demands, Judgement
from air_lsp.repair.repair import Offer, Result
from air_lsp.runtime.workshop import Lease, Workshop
from air_lsp.store.records import Proposal, TurnKind
from air_lsp.store.session import Session


class Reporter:
    def __init__(
        self, turn_id: str, workshop: Workshop, lease: Lease, session: Session, demands: Demands
    ) -> None:
        self._turn_id = turn_id
        self._workshop = workshop
        self._lease = lease
        self._session = session
        self._demands = demands

    async def fix_report(self, result: Result) -> FixReport:
        diffs = [await asyncio.to_thread(to_diff, offer.changes) for offer in result.offers]
        choices = [
            Choice(title=o.title, summary=o.summary, diff=diff, gates=o.gates, basis=o.basis, doubts=o.doubts)
            for o, diff in zip(result.offers, diffs, strict=True)
            if result.status == "choices"
        ]
        offer = result.offers[0] if result.offers and not choices else None
        return FixReport(
            id=self._turn_id,
            status=result.status,
            title=offer.title if offer else "",
            summary=result.summary,
            diff=diffs[0] if offer else "",
            basis=result.offers[0].basis if result.offers else None,
            tested=result.tested,
            gates=result.gates,
            choices=tuple(choices),
            diagnostics=result.errors,
            remaining=result.remaining,
            attempts=result.attempts,
            shadow=self._lease.mode,
            notes=self._notes(result.notes),
            spent=await self._session.model_calls.spent(self._turn_id),
        )

    async def verify_report(self, changes: ChangeSet, judgement: Judgement) -> VerifyReport:
        return VerifyReport(
            id=self._turn_id,
            status="passed" if judgement.passed and not judgement.suspicions else "failed",
            summary=judgement.summary,
            diff=await asyncio.to_thread(to_diff, changes),
            gates=judgement.gates,
            diagnostics=judgement.errors,
            shadow=self._lease.mode,
            notes=self._notes(judgement.notes),
        )

    def proposal(self, bench: Bench, offer: Offer, required: Collection[str]) -> Proposal:
        request = self._workshop.request
        return Proposal(
            title=offer.title,
            summary=offer.summary,
            changes=offer.changes,
            gates=offer.gates,
            inputs=bench.inputs().rows(),
            build_dir=str(request.build_dir) if request.build_dir else None,
            preset=request.preset,
            target=request.target,
            also=request.also,
            configuration=bench.project.layout.configuration,
            integrity_waived=self._demands.waive_integrity,
            required_tests=tuple(sorted(required)),
        )

    async def record(
        self, kind: TurnKind, report: FixReport, bench: Bench, result: Result, request: str
    ) -> None:
        proposals = [self.proposal(bench, offer, result.required_tests) for offer in result.offers]
        outcome = f"{report.title} ({report.summary})" if report.title else report.summary
        retold = (
            await asyncio.to_thread(retell, request, outcome, proposals[0].changes) if proposals else None
        )
        await self._session.turns.record(kind, report, proposals, retold)

    def _notes(self, own: Sequence[str] = ()) -> tuple[str, ...]:
        return (*own, *self._workshop.notes, *self._lease.builder.notes)
