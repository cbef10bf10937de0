"""What becomes of a proposal: it is verified again, accepted or rejected."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from air_lsp.contracts.errors import Refused, Stale
from air_lsp.contracts.reports import ChangeReport, VerifyReport
from air_lsp.contracts.text import some
from air_lsp.contracts.user import User
from air_lsp.patch.changeset import ChangeSet, Files
from air_lsp.patch.merge import rebase
from air_lsp.repair.toolchain import BuildRequest
from air_lsp.runtime.applying import find_proposal, find_turn
from air_lsp.runtime.site import Site
from air_lsp.store.records import Proposal
from air_lsp.store.session import Session
from air_lsp.workspace.inputs import Inputs


async def accept(
    site: Site, user: User, turn_id: str | None, choice: int | None, *, dry_run: bool
) -> tuple[ChangeReport, Proposal]:
    """If a build input has changed, the proposal that is applied and returned is a new verification's."""
    from air_lsp.repair.remembered import note_accepted

    async with site.session() as session:
        turn, proposal = await find_proposal(session, turn_id, choice)
        if not site.editor:
            await site.applier.preview(turn.id, proposal.changes, proposal.title)
        if proposal.gates and (changed := await _changed_since(site, proposal)):
            proposal = await _renewed(site, session, user, proposal, changed)
        summary = f"{proposal.title} ({proposal.summary})"
        if dry_run:
            return await site.applier.preview(turn.id, proposal.changes, summary), proposal
        applied = await site.applier.move(session, turn.id, "applied", proposal.changes, summary)
        await note_accepted(site.root, proposal.changes)
        return applied, proposal


async def reject(site: Site, turn_id: str | None) -> None:
    from air_lsp.runtime.undoing import refuse_proposals

    async with site.session() as session:
        turn = (
            await find_turn(session, turn_id)
            if turn_id
            else await session.turns.last_proposing(await session.branches.current())
        )
        if turn is None or turn.state == "applied":
            raise Refused("There is no open proposal to reject.")
        await session.turns.move(turn.id, "rejected")
        await refuse_proposals(site, session, turn)


async def verify_turn(site: Site, user: User, turn_id: str, *, waive_integrity: bool) -> VerifyReport:
    async with site.session() as session:
        turn, proposal = await find_proposal(session, turn_id, None)
    stale = f"The files have changed since turn {turn.id}"
    return await _verify(site, user, proposal, site.request, stale, waive_integrity=waive_integrity)


async def _changed_since(site: Site, proposal: Proposal) -> Sequence[str]:
    workshop = await site.workshop(_request_of(proposal))
    if workshop.project.layout.configuration != proposal.configuration:
        return ["The build's configuration"]
    inputs = await asyncio.to_thread(Inputs.of_rows, proposal.inputs)
    return await workshop.changed(inputs, site.buffers())


async def _renewed(
    site: Site, session: Session, user: User, proposal: Proposal, changed: Sequence[str]
) -> Proposal:
    stale = f"{some(changed)} changed since this was proposed"
    if any(gate.result == "failed" for gate in proposal.gates):
        raise Stale(f"{stale}. Nothing was changed; ask for a new fix.")
    user.progress(f"{some(changed)} changed: verifying again")
    # The user has seen the suspicion, and chosen this change all the same.
    is_suspected = any((gate.name, gate.result) == ("integrity", "incomplete") for gate in proposal.gates)
    waived = proposal.integrity_waived or is_suspected
    report = await _verify(site, user, proposal, _request_of(proposal), stale, waive_integrity=waived)
    if report.status != "passed":
        raise Stale(f"{stale}, and now it fails ({report.summary}). Nothing was changed.")
    return (await find_proposal(session, report.id, None))[1]


async def _verify(
    site: Site, user: User, proposal: Proposal, request: BuildRequest, stale: str, *, waive_integrity: bool
) -> VerifyReport:
    # A proposal that is still current is applied without any of this.
    from air_lsp.runtime.proving import open_prover

    def carried_over(files: Files) -> ChangeSet:
        if changes := rebase(proposal.changes, files):
            return changes
        raise Refused(f"{stale}, in the lines that it edits. Nothing was changed.")

    by_model = not proposal.gates or any(gate.name == "analysis" for gate in proposal.gates)
    async with open_prover(site, user, request, waive_integrity=waive_integrity) as prover:
        return await prover.verify(
            carried_over, proposal.title, "model" if by_model else "other", proposal.required_tests
        )


def _request_of(proposal: Proposal) -> BuildRequest:
    build_dir = Path(proposal.build_dir) if proposal.build_dir else None
    also = (proposal.also,) if isinstance(proposal.also, str) else proposal.also or ()
    return BuildRequest(build_dir=build_dir, preset=proposal.preset, target=proposal.target, also=also)
