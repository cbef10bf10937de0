"""The end of a run: the merged whole is verified again and reviewed, and only then proposed."""

import asyncio

from msgspec import Struct, structs

from air_lsp.agents import briefs
from air_lsp.context.retelling import retell
from air_lsp.contracts.errors import AirError, Stale
from air_lsp.contracts.plans import TaskSpec
from air_lsp.contracts.reports import Gate, VerifyReport
from air_lsp.contracts.runs import RunReport, RunStatus
from air_lsp.patch.changeset import ChangedFiles, ChangeSet, Files
from air_lsp.patch.git_diff import to_diff
from air_lsp.patch.merge import rebase
from air_lsp.runtime.proving import ReadChanges
from air_lsp.runtime.runs import papers
from air_lsp.runtime.runs.board import Board
from air_lsp.runtime.runs.checks import Checks, objection
from air_lsp.runtime.runs.crew import Crew, is_mishap
from air_lsp.runtime.runs.merging import find_leftovers
from air_lsp.store.records import Proposal
from air_lsp.store.run_records import TaskRecord

_REVIEW_SECONDS = 1200


class Rework(Struct, frozen=True):
    """The whole is not good enough yet. This further task should mend it."""

    cause: str
    task: TaskSpec


class Delivery(Struct, frozen=True):
    report: RunReport
    proposal: Proposal | None = None


async def prepare(board: Board, crew: Crew, code: ChangeSet) -> Delivery | Rework:
    """`code` is the merged change of the completed tasks."""
    done = [task for task in board.tasks.values() if task.state == "completed"]

    def whole(files: Files) -> ChangeSet:
        if (carried := rebase(code, files)) is None:
            raise Stale("The project changed in lines that the run edits. `air resume` has them done again")
        return carried.then(papers.as_changes(board.run.papers, files))

    if not code and (
        _cancelled_by_user(board) or not await asyncio.to_thread(whole, await crew.site.files())
    ):
        return await _without_change(board, done)
    tests = sorted({test for task in done for test in task.spec.tests})
    report, proposal = await _verify(board, crew, whole, tests)
    if any(objection(gate) is not None for gate in report.gates):
        evidence = briefs.of_failure(report.summary, report.diagnostics, report.gates)
        description = f"The tasks' changes, merged, fail their gates. Mend that.\n\n{evidence}"
        return _rework(board, f"The merged change {report.summary}", description, tests)

    changes = proposal.changes if proposal else await asyncio.to_thread(whole, await crew.site.files())
    review = await _review(board, crew, code, changes, report)
    if review.result == "failed":
        description = f"The final review of the merged change failed. Mend that.\n\n{review.reason}"
        return _rework(board, f"The final review failed: {review.reason}", description, tests)
    gates = (*report.gates, review)
    if proposal:
        proposal = structs.replace(proposal, gates=gates)
        shown = await report_on(
            board, "partial" if _cancelled_by_user(board) else "completed", report.summary
        )
    else:
        proposal = Proposal(title=board.run.title, summary="unverified", changes=changes)
        shown = await report_on(board, "unverified", f"{report.summary}; unverified")
    diff = await asyncio.to_thread(to_diff, changes)
    return Delivery(structs.replace(shown, diff=diff, gates=gates, notes=report.notes), proposal)


async def deliver(board: Board, delivery: Delivery) -> RunReport:
    """A crash between its two steps leaves a turn that the second try finds."""
    report, proposal, turn = delivery.report, delivery.proposal, board.run.turn
    if not await board.session.turns.get(turn):
        outcome = f"{report.title} ({report.summary})"
        retold = await asyncio.to_thread(
            retell, board.run.requirement, outcome, proposal.changes if proposal else ChangeSet()
        )
        await board.session.turns.record("run", report, [proposal] if proposal else [], retold)
    landed = await board.landed()
    tasks = [
        *(
            board.changed(n, delivered_in=(*t.delivered_in, turn))
            for n, t in board.tasks.items()
            if t.state == "completed" and n not in landed
        ),
        *(
            board.changed(n, removed_in=(*t.removed_in, turn))
            for n, t in board.tasks.items()
            if t.state == "invalidated" and n in landed
        ),
    ]
    await board.save(
        "it is delivered",
        tasks,
        state="cancelled" if report.status == "cancelled" else "completed",
        summary=report.summary,
    )
    return report


async def report_on(board: Board, status: RunStatus, summary: str) -> RunReport:
    run = board.run
    return RunReport(
        id=run.turn,
        run=run.id,
        status=status,
        title=run.title,
        summary=summary,
        tasks=board.views(),
        rollback_ref=run.rollback_ref,
        spent=await board.session.model_calls.spent(run.turn),
    )


async def _without_change(board: Board, done: list[TaskRecord]) -> Delivery:
    findings = [task.result.summary for task in done if task.result and task.spec.type == "investigate"]
    status: RunStatus = "cancelled" if _cancelled_by_user(board) and not done else "answered"
    return Delivery(await report_on(board, status, "\n\n".join(findings) or "There is no change to propose"))


async def _verify(
    board: Board, crew: Crew, whole: ReadChanges, tests: list[str]
) -> tuple[VerifyReport, Proposal | None]:
    crew.user.progress("Verifying the merged change")
    report, proposal = await Checks(crew, board.run.waive_integrity).of_change(whole, board.run.title, tests)
    cheats = [why for gate in report.gates if gate.name == "integrity" and (why := objection(gate))]
    if cheats and await crew.user.confirm(f"The merged change gives something up. {cheats[0]} Allow that?"):
        await board.save("integrity is waived", waive_integrity=True)
        return await _verify(board, crew, whole, tests)
    return report, proposal


async def _review(
    board: Board, crew: Crew, code: ChangeSet, changes: ChangeSet, report: VerifyReport
) -> Gate:
    tasks, files = list(board.tasks.values()), await crew.site.files()
    left = await asyncio.to_thread(find_leftovers, tasks, board.changes, ChangedFiles(files, changes))
    if left.certain:
        return Gate(
            "review",
            "failed",
            f"Code of an invalidated task is still there:\n{briefs.bullets(left.certain[:40])}",
        )
    reviewed = [task for task in tasks if task.state == "completed" and "review" in task.spec.verification]
    if not code:
        return Gate("review", "skipped", "no code changes")
    if not reviewed:
        return Gate("review", "skipped", "the plan does not ask for it")
    if len(tasks) == 1 and (result := reviewed[0].result):
        return result.verification[-1]
    referred = dict.fromkeys(adr for task in reviewed for adr in task.spec.adr_refs)
    adrs = await asyncio.to_thread(papers.adr_texts, board.run, referred, files)
    brief = briefs.sections(
        (
            "The final review",
            "Each task was reviewed alone. Judge whether together they meet the requirement.",
        ),
        ("The requirement", board.run.requirement),
        *((f"Decision {name}", text) for name, text in adrs.items()),
        ("The tasks. No invalidated one's approach may be left", briefs.task_lines(board.views())),
        ("The user cancelled these, so only their part may be missing", ", ".join(_cancelled_by_user(board))),
        ("Lines of invalidated tasks that were written again", briefs.bullets(left.rewritten[:40])),
        ("The gates", briefs.of_gates(report.gates)),
        ("The change to review", briefs.of_change(code)),
    )
    checks = Checks(crew, board.run.waive_integrity)
    try:
        return await checks.review(brief, changes, _REVIEW_SECONDS)
    except AirError as error:
        if not is_mishap(error):
            raise
        crew.user.progress(f"The final review is tried again. {error}")
    return await checks.review(brief, changes, _REVIEW_SECONDS)


def _rework(board: Board, cause: str, description: str, tests: list[str]) -> Rework:
    """It rests on all that it mends, so that a changed decision reaches it too."""
    name = next(
        name for number in range(1, len(board.tasks) + 2) if (name := f"rework-{number}") not in board.tasks
    )
    done = tuple(name for name, state in board.graph.states.items() if state == "completed")
    return Rework(cause, TaskSpec(name, description, depends_on=done, tests=tuple(tests)))


def _cancelled_by_user(board: Board) -> list[str]:
    """Unlike those that a changed decision cancelled, whose work new tasks must do."""
    return [name for name, task in board.tasks.items() if task.result and task.result.status == "cancelled"]
