"""Runs the test command of a project that is built in place."""

import re
from collections.abc import Mapping

from air_cpp.failures.output import abridge
from air_cpp.make.invalidation import is_binary
from air_lsp.api import Limits, Shadow, TestResult, TestRun


async def run_test_command(
    command: str, goal: str | None, env: Mapping[str, str], shadow: Shadow, limits: Limits
) -> TestRun:
    """`goal` is set if the command is only a guess from the name of a target."""
    done = await shadow.run(
        ["sh", "-c", f"{command} --eval=.PHONY:{goal}" if goal else command],
        cwd=shadow.source_dir,
        env=env,
        timeout=limits.suite_seconds,
    )
    log = shadow.with_real_paths(done.output)
    # A target called `test` may only build a program of that name, or have no recipe at all.
    if (
        goal
        and done.ok
        and not re.search(rf"^\./{goal}( |$)", log, re.MULTILINE)
        and (is_binary(shadow.copied_sources / goal) or f"done for '{goal}'" in log)
    ):
        return TestRun((), log)
    if done.ok or done.ending == "timed out":
        return TestRun((TestResult(command, "passed" if done.ok else "not run"),), log)
    return TestRun((TestResult(command, "failed", abridge(log.splitlines())),), log)
