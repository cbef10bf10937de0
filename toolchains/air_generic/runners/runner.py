"""What the builder needs of a compiler or a test runner."""

from collections.abc import Collection, Sequence
from typing import Literal, Protocol

from air_generic.failures.text import last_line, shortened
from air_lsp.api import Build, Diagnostic, FileChange, Finished, TestResult, TestRun, Unverified

Verdict = Literal["checked", "not seen"] | Unverified


class Check(Protocol):
    @property
    def shows(self) -> str:
        """What a pass means, for the user."""

    async def check(self) -> Build: ...

    def verdict_on(self, change: FileChange) -> Verdict:
        """After a pass."""


class Runner(Check, Protocol):
    """Its check loads the tests without running them."""

    @property
    def tests(self) -> Collection[str]:
        """Those that the last check found."""

    async def run(self, names: Collection[str], seconds: float) -> TestRun:
        """A test that has no result is run again, as long as each run yields some result."""

    def explain(self, failed: TestResult) -> Diagnostic: ...


def concluded(done: Finished, errors: Sequence[Diagnostic], program: str) -> Build:
    """A step that failed always has an error, even if its output names none."""
    if done.ok:
        return Build(True, (), done.output)
    unknown = Diagnostic(message=f"{program} {ending_of(done)}: {last_line(done.output)}", stage="build")
    return Build(False, tuple(dict.fromkeys(errors)) or (unknown,), done.output)


def with_exit_status(results: Sequence[TestResult], done: Finished, program: str) -> TestRun:
    """A runner that fails and blames no test has failed all the same."""
    if done.ok or done.ending == "timed out" or any(result.status == "failed" for result in results):
        return TestRun(tuple(results), done.output)
    output = f"{shortened(done.output)}\n{program} {ending_of(done)}"
    return TestRun((*results, TestResult(program, "failed", output, (), cut_short(done))), done.output)


def cut_short(done: Finished) -> str:
    """Why Air stopped it, if it did."""
    if done.ending == "timed out":
        return "did not finish in time; the setting `suite_timeout` raises the limit"
    return ending_of(done) if done.ending == "flooded" else ""


def ending_of(done: Finished) -> str:
    if done.ending == "flooded":
        return "was stopped because it flooded its output"
    if done.ending == "timed out":
        return "was stopped by the setting `suite_timeout`"
    return f"was ended by signal {-done.code}" if done.code < 0 else f"exited with status {done.code}"
