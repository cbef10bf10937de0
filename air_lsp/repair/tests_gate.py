"""The `tests` gate. What did not finish did not pass."""

from collections import Counter
from collections.abc import Collection, Iterable

from msgspec import Struct, structs

from air_lsp.contracts.reports import Evidence, Gate, Verdict
from air_lsp.contracts.text import count, some
from air_lsp.repair.baseline import Baseline, Earlier
from air_lsp.repair.test_runs import Results
from air_lsp.repair.toolchain import TestResult

_OUT_OF_TIME = "the suite ran out of time; raise the setting `suite_timeout`"
_OTHERS = {
    "failed": "failed before too",
    "skipped": "skipped",
    "not run": "not run",
    "unaffected": "that the change cannot affect not run",
}


class Tested(Struct, frozen=True):
    results: dict[str, TestResult]
    # The failures that count against the change.
    failed: tuple[TestResult, ...]
    # Tests of the baseline that are gone, and those that ran there and now skip.
    disappeared: tuple[str, ...]
    now_skipped: tuple[str, ...]
    warnings: tuple[str, ...]

    def without(self, retired: Collection[str]) -> "Tested":
        disappeared, now_skipped = (
            tuple(name for name in names if name not in retired)
            for names in (self.disappeared, self.now_skipped)
        )
        return structs.replace(self, disappeared=disappeared, now_skipped=now_skipped)

    def gate(self, evidence: Evidence) -> Gate:
        return Gate("tests", *self._verdict(), (evidence,), self.warnings)

    def _verdict(self) -> tuple[Verdict, str]:
        counts = Counter[str](result.status for result in self.results.values())
        passed, total = counts["passed"], counts.total()
        if self.failed:
            verb = "fails" if len(self.failed) == 1 else "fail"
            return (
                "failed",
                f"{len(self.failed)} of {count(total, 'test')} {verb}: {_with_causes(self.failed)}",
            )
        if self.disappeared:
            return "failed", f"{count(len(self.disappeared), 'test')} disappeared: {some(self.disappeared)}"
        if skipped := self.now_skipped:
            verb = "is" if len(skipped) == 1 else "are"
            return (
                "failed",
                f"{count(len(skipped), 'test')} that ran before {verb} now skipped: {some(skipped)}",
            )
        if total == counts["skipped"]:
            return "skipped", "every test was skipped" if total else "the project has no tests"
        parts = [f"{count(passed, 'test')} {'passes' if passed == 1 else 'pass'}"]
        parts += [f"{counts[status]} {words}" for status, words in _OTHERS.items() if counts[status]]
        if not_run := [result for result in self.results.values() if result.status == "not run"]:
            return "incomplete", f"{', '.join(parts)}: {_with_causes(not_run)}"
        # A runner may stop at an old failure, so with no test that passes, nothing is shown.
        return "incomplete" if counts["failed"] and not passed else "passed", ", ".join(parts)


async def compare(
    run: Results, listed: Collection[str], baseline: Baseline | None, required: Collection[str]
) -> Tested:
    """`baseline` is None if there is no change. That a `required` test failed before is no excuse."""
    results = run.by_name | {r.name: r for r in _unrepaired(run, required)}
    warnings = [
        f"{r.name} is flaky: it failed once, then passed" for r in run.flaky if r.name not in required
    ]
    failed = [result for result in results.values() if result.status == "failed"]
    reporting = [result for result in results.values() if result.status == "passed" and result.symptoms]
    skipped = [result.name for result in results.values() if result.status == "skipped"]
    if baseline is None:
        warnings += [f"{result.name} passes, but reports {result.symptoms[0]}" for result in reporting]
        return Tested(results, tuple(failed), (), (), tuple(warnings))

    disappeared = await baseline.tests_missing_from(listed)
    excusable = [result for result in failed if result.name not in required and not result.unfinished]
    earlier = None
    if excusable or reporting or skipped:
        earlier = await baseline.results(recalled=not (excusable or reporting))
    if earlier:
        old = [result for result in excusable if _failed_alike(result, earlier)]
        warnings += [f"{result.name} also fails {earlier.when}" for result in old]
        warnings += [
            f"{result.name} also fails {earlier.when}, but not in this way: {new[0]}"
            for result in excusable
            if _status(result.name, earlier) == "failed" and (new := _new_symptoms(result, earlier))
        ]
        failed = [result for result in failed if result not in old]
    for result in reporting:
        if new := _new_symptoms(result, earlier):
            results[result.name] = structs.replace(result, status="failed", unfinished=f"reports {new[0]}")
            failed.append(results[result.name])
        elif earlier:
            warnings.append(f"{result.name} reports {result.symptoms[0]}, as it does {earlier.when}")
    now_skipped = [name for name in skipped if _status(name, earlier) in ("passed", "failed")]
    if earlier:
        # Cases that only a run shows, as those of TAP, are in no listing.
        ran = (name for name, result in earlier.results.items() if result.status != "skipped")
        disappeared = sorted({*disappeared, *(n for n in ran if _is_lost_case(n, results))})
    return Tested(results, tuple(failed), tuple(disappeared), tuple(now_skipped), tuple(warnings))


def _unrepaired(run: Results, required: Collection[str]) -> Iterable[TestResult]:
    """A test that is being repaired has to pass outright: skipped, unfinished or flaky is not repaired."""
    firsts = run.by_name | {result.name: result for result in run.flaky}
    for name in required:
        first = firsts.get(name, TestResult(name, "not run"))
        if first.status != "passed":
            yield structs.replace(first, status="failed", output=first.output or f"It was {first.status}.")


def _status(name: str, earlier: Earlier | None) -> str | None:
    return earlier.results[name].status if earlier and name in earlier.results else None


def _new_symptoms(result: TestResult, earlier: Earlier | None) -> list[str]:
    before = earlier.results[result.name].symptoms if earlier and result.name in earlier.results else ()
    return list(Counter(result.symptoms) - Counter(before))


def _failed_alike(result: TestResult, earlier: Earlier) -> bool:
    failed = _status(result.name, earlier) == "failed" and not earlier.results[result.name].unfinished
    return failed and not _new_symptoms(result, earlier)


def _is_lost_case(name: str, results: dict[str, TestResult]) -> bool:
    program = name.partition(" > ")[0]
    is_left_out = program in results and results[program].status == "unaffected"
    return program != name and name not in results and not is_left_out


def _with_causes(results: Collection[TestResult]) -> str:
    causes = {result.unfinished or _OUT_OF_TIME * (result.status == "not run") for result in results}
    if len(causes) == 1 and (cause := causes.pop()):
        return f"{some([result.name for result in results])} ({cause})"
    return some([f"{r.name} ({r.unfinished})" if r.unfinished else r.name for r in results])
