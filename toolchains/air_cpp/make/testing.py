"""Runs the test command of a project that is built in place."""

import asyncio
import re
import shlex
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct, structs

from air_cpp.failures.output import abridge
from air_cpp.make.invalidation import is_binary
from air_cpp.testing import automake
from air_cpp.testing.make_steps import Step, is_from_make, read_steps, step_of
from air_cpp.testing.programs import FLOODED, Programs, Run, distinct
from air_cpp.testing.symptoms import hidden_failures, not_started, sanitizer_reports, symptoms
from air_lsp.api import Finished, Limits, Shadow, TestResult, TestRun, read_text

_MAKE_ALONE = re.compile(r"g?make( [^;&|<>`$#\n]*)?")
# Without one of these, a loop or a list has the status of its last program alone.
_MINDS_STATUS = re.compile(r"\|\||&&|\bset -\w*e|\bif\b|\$\?")


class _Seen(Struct):
    """What one run showed."""

    # The programs that passed, and the cases.
    parts: list[TestResult] = []
    symptoms: list[str] = []
    unfinished: str = ""
    has_failure: bool = False

    def add_later(self, other: "_Seen") -> None:
        """A later run starts among the files of the first, so it only adds to what that one showed."""
        known = {part.name for part in self.parts}
        self.parts += [part for part in other.parts if part.name not in known]
        self.symptoms += [f"{symptom} (going on past failures)" for symptom in other.symptoms]
        self.unfinished = self.unfinished or other.unfinished


async def run_test_command(
    command: str, goal: str | None, env: Mapping[str, str], shadow: Shadow, limits: Limits
) -> TestRun:
    """`goal` is set if the command is only a guess from the name of a target."""
    return await _TestCommand(command, goal, env, shadow, limits).run()


class _TestCommand:
    """It fails as one test. Its programs that pass, and its cases, have results of their own."""

    def __init__(
        self, command: str, goal: str | None, env: Mapping[str, str], shadow: Shadow, limits: Limits
    ) -> None:
        self._name = command
        self._goal = goal
        self._is_make = bool(_MAKE_ALONE.fullmatch(command))
        self._env = env
        self._shadow = shadow
        self._limits = limits
        self._programs = Programs(shadow, limits.test_seconds)
        self._deadline = time.monotonic() + limits.suite_seconds
        self._log: list[str] = []

    async def run(self) -> TestRun:
        # With `--trace`, Make also echoes the commands that begin with `@`.
        command = (
            self._name + " --trace" * self._is_make + (f" --eval=.PHONY:{self._goal}" if self._goal else "")
        )
        done, steps = await self._start(command, self._shadow.source_dir)
        if done.ok and await asyncio.to_thread(self._has_run_nothing, steps):
            return TestRun((), "\n".join(self._log))
        if not self._is_make:
            whole = step_of(command, self._shadow.source_dir, self._shadow)
            if whole and len(whole.programs) > 1:
                steps = [structs.replace(whole, lines=[line for step in steps for line in step.lines])]
            elif whole and len(steps) == 1:
                steps[0].launch = whole.launch
        seen, output = await self._read(done, steps), abridge(self._log)
        if self._is_make and not done.ok and not seen.unfinished:
            # Make stops at the first failure, and that would hide all that comes after it.
            again, steps = await self._start(
                f"{command} --keep-going --ignore-errors", self._shadow.source_dir
            )
            seen.add_later(await self._read(again, steps))
        for step in steps:
            hides = not _MINDS_STATUS.search(step.command)
            if (
                len(step.programs) > 1
                and not seen.unfinished
                and (hides or step.errors or not (done.ok or self._is_make))
            ):
                seen.add_later(await self._one_by_one(step))
        return TestRun(self._results(seen, output), "\n".join(self._log))

    def _results(self, seen: _Seen, output: str) -> tuple[TestResult, ...]:
        found = tuple(seen.symptoms)
        is_explained = not found and any(part.status == "failed" for part in seen.parts)
        if seen.unfinished or (seen.has_failure and not is_explained):
            return (*seen.parts, TestResult(self._name, "failed", output, found, seen.unfinished))
        if found or not seen.parts:
            return (*seen.parts, TestResult(self._name, "passed", output if found else "", found))
        return tuple(seen.parts)

    async def _start(self, command: str, folder: Path) -> tuple[Finished, list[Step]]:
        seconds = max(self._deadline - time.monotonic(), 0.001)
        done = await self._shadow.run(["sh", "-c", command], cwd=folder, env=self._env, timeout=seconds)
        # What floods is of no use beyond its beginning.
        kept = structs.replace(done, output=done.output[: 2**16]) if done.ending == "flooded" else done
        lines = await asyncio.to_thread(self._programs.lines, kept)
        self._log += [f"$ {command}"] * bool(self._log) + lines
        return done, await asyncio.to_thread(read_steps, lines, self._shadow)

    def _has_run_nothing(self, steps: Sequence[Step]) -> bool:
        """A target called `test` may only build a program of that name, or have no recipe at all."""
        if not self._goal or any(step.programs for step in steps):
            return False
        is_idle = any(line.endswith(f"done for '{self._goal}'.") for line in self._log)
        return is_idle or is_binary(self._shadow.copied_sources / self._goal)

    async def _read(self, done: Finished, steps: Sequence[Step]) -> _Seen:
        seen = _Seen(has_failure=not done.ok)
        if done.ending != "exited":
            limit = self._limits.suite_seconds
            overtime = f"did not finish in {limit:g} s; the setting `suite_timeout` raises the limit"
            seen.unfinished = FLOODED if done.ending == "flooded" else overtime
        if not done.ok and all(step.is_ignored for step in steps):
            steps[-1].errors.append(f"Error {done.code}")
            steps[-1].is_ignored = False
        for step in steps:
            await self._read_step(step, seen)
        names = distinct([part.name for part in seen.parts])
        seen.parts = [structs.replace(part, name=name) for part, name in zip(seen.parts, names, strict=True)]
        return seen

    async def _read_step(self, step: Step, seen: _Seen) -> None:
        # A failure that Make was told to ignore counts if it is a program's, and not that of an `rm`.
        errors = step.errors if step.programs or not step.is_ignored or seen.has_failure else []
        lines = [line for line in step.lines if not is_from_make(line) or not_started([line])]
        if not (errors or step.programs or any(lines)):
            return
        ending = ", ".join(errors)
        code = int(ending[6:]) if re.fullmatch(r"Error -?\d+", ending) else None
        launch = step.launch and structs.replace(step.launch, environment=self._env)
        run = Run(
            lines=lines, ending=ending, code=code, unfinished=seen.unfinished * bool(errors), launch=launch
        )
        results = await self._programs.results(self._name, run)
        cases = [result for result in results if result.name != self._name]
        own = next((result for result in results if result.name == self._name), TestResult("", "passed"))
        found = [*own.symptoms, *([] if errors or cases else hidden_failures(lines))]
        if cases:
            echo = "".join(f"{line}\n" for line in (step.command, *filter(is_from_make, step.lines)) if line)
            cases = await asyncio.to_thread(
                lambda: [self._with_log(case, step, echo, found) for case in cases]
            )
        elif not errors and own.status != "failed":
            cases = [TestResult(f"{self._name} > {program}", own.status) for program in step.programs]
        seen.parts += cases
        seen.symptoms += [
            f"{next(iter(step.programs))}: {s}" if len(step.programs) == 1 else s for s in found
        ]
        if not seen.unfinished and (step.programs or not step.is_ignored):
            seen.unfinished = own.unfinished or not_started(lines)
        elif not errors and (cause := not_started(lines)):
            # As in `runner ./tests | tee log`. Without a sign of a test, nothing says that any ran.
            seen.unfinished = seen.unfinished or cause * (not seen.parts)

    def _with_log(self, case: TestResult, step: Step, echo: str, found: list[str]) -> TestResult:
        """Automake keeps each test's output in a file. Reports in that of a test that passed join `found`."""
        names = automake.log_names(case.name.removeprefix(f"{self._name} > "))
        paths = (
            self._shadow.outside(step.folder / name) for name in names if " " not in name and len(name) < 200
        )
        logs = (read_text(p) or "" for p in paths if p.with_suffix(".trs").is_file() and self._shadow.owns(p))
        lines = self._shadow.with_real_paths(next(logs, "")).splitlines()
        if case.status != "failed":
            found += sanitizer_reports(lines)
            return case
        if lines:
            return structs.replace(case, output=abridge(lines), symptoms=tuple(symptoms(lines)))
        return structs.replace(case, output=echo + case.output)

    async def _one_by_one(self, step: Step) -> _Seen:
        """A loop shows no status for each of its programs, and may stop at the first that fails."""
        seen = _Seen()
        for program, command in step.programs.items():
            # Through Make, for the variables that the Makefile exports.
            rule = f"air-step: ; @{command.replace('$', '$$')}"
            started = (
                f"make --no-print-directory --eval={shlex.quote(rule)} air-step" if self._is_make else command
            )
            done, steps = await self._start(started, step.folder)
            lines, errors = [line for s in steps for line in s.lines], [e for s in steps for e in s.errors]
            alone = Step(step.folder, command, {program: command}, None, lines, errors, not errors)
            part = await self._read(done, [alone])
            seen.parts += part.parts
            seen.symptoms += part.symptoms
            seen.unfinished = seen.unfinished or part.unfinished
        # As when the loop passes as a whole, cases stand for the programs.
        programs = {f"{self._name} > {program}" for program in step.programs}
        parts = [part for part in seen.parts if part.name not in programs] or seen.parts
        names = distinct([part.name for part in parts])
        seen.parts = [structs.replace(part, name=name) for part, name in zip(parts, names, strict=True)]
        return seen
