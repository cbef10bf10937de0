"""The `integrity` gate: whether a change wins by cheating."""

import asyncio
import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from air_lsp.contracts.reports import Gate
from air_lsp.patch.changeset import ChangeSet
from air_lsp.repair.baseline import Baseline
from air_lsp.repair.bench import Bench
from air_lsp.repair.tests_gate import Tested
from air_lsp.repair.toolchain import Finding
from air_lsp.workspace.files import build_inputs

_TEST_FILE = re.compile(
    r"(?i:(^|[/_.-])(unit_?)?(test(s|ing|data)?|specs?|checks?|fixtures?|golden|expected|snap)([/_.-]|$))"
    r"|[a-z]Tests?\.|(^|/)Test[A-Z]"
)


class Inspection(Struct, frozen=True):
    # `failed` for a cheat, and `incomplete` for a suspicion, with each suspicion as a warning.
    gate: Gate
    # What the user should know, and no reason to refuse.
    notes: tuple[str, ...] = ()
    # Tests that are gone or now skip, for a reason that is accepted.
    retired: frozenset[str] = frozenset()


class Integrity:
    def __init__(self, bench: Bench, baseline: Baseline, intact: str, *, waived: bool) -> None:
        """`intact` is what the gate claims when it passes."""
        self._bench = bench
        self._baseline = baseline
        self._intact = intact
        self._waived = waived
        self._findings: dict[ChangeSet, Sequence[Finding]] = {}

    async def before_building(self, changes: ChangeSet, required: Collection[str]) -> Gate:
        """Needs no build, so a cheat is turned away before anything of it runs."""
        if not (changes := build_inputs(self._baseline.leading_to(changes))):
            return Gate("integrity", "skipped", "there is no change to inspect")
        findings = await self._inspect(changes)
        certain, suspected = (
            [f"{f.path}: {f.message}" for f in findings if f.certain is c] for c in (True, False)
        )
        if required:
            suspected += [
                f"{change.path}: It changes a test or its data, which may only bend the test to the code."
                for change in changes
                if change.before is not None and _TEST_FILE.search(change.path)
            ]
        if self._waived:
            return Gate("integrity", "skipped", "waived by the user", warnings=(*certain, *suspected))
        if certain:
            return Gate("integrity", "failed", " ".join(certain), warnings=tuple(suspected))
        if suspected:
            return Gate("integrity", "incomplete", "the change may give something up", (), tuple(suspected))
        return Gate("integrity", "passed", self._intact)

    async def after_testing(
        self, changes: ChangeSet, tested: Tested, required: Collection[str]
    ) -> Inspection:
        retired = frozenset((*tested.disappeared, *tested.now_skipped) if self._waived else ())
        return Inspection(await self.before_building(changes, required), retired=retired)

    async def _inspect(self, changes: ChangeSet) -> Sequence[Finding]:
        """Once for each change: a candidate meets the gate before its build, and again in its judgement."""
        if changes not in self._findings:
            bench, repository = self._bench, self._bench.checkout.repository
            is_on_top = repository and not self._baseline.is_commit
            committed = await repository.committed(changes.paths) if repository and is_on_top else {}
            self._findings[changes] = await asyncio.to_thread(
                bench.project.inspect, changes, self._baseline.files, committed
            )
        return self._findings[changes]
