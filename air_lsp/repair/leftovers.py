"""Finds what the user's own builds and tests have left among the sources. A fresh checkout has none of it."""

from collections.abc import Awaitable, Callable
from posixpath import dirname

from air_lsp.patch.changeset import ChangeSet
from air_lsp.repair.bench import Bench, unless_broken
from air_lsp.repair.test_runs import Results, run_tests


async def leave_out_leftovers(bench: Bench, testable: Callable[[], Awaitable[ChangeSet | None]]) -> bool:
    """An untracked file is a leftover if the project writes it, and a folder is if nothing else is in it.

    `testable` gives a state of the project with no candidate in it. Returns whether there are new leftovers.
    """
    leftovers = bench.checkout.leftovers
    if not (unexamined := leftovers.unexamined):
        return False
    folders = unexamined & bench.snapshot.tree.directories
    filled = {dirname(path) for path in (*bench.snapshot.paths(), *bench.snapshot.tree.directories)}
    # No test writes a source, nor what editors and other tools hide.
    is_data = (not (bench.project.is_source(path) or "/." in f"/{path}") for path in unexamined - filled)
    if not (leftovers.written or any(is_data)):
        return False
    if (state := await testable()) is None or not (before := await try_tests(bench, state)):
        return False
    await bench.reset(state)
    written = leftovers.written
    leftovers.mark(unexamined, "own")
    leftovers.mark(written | folders, "leftover")
    await bench.reset(state)
    gone = await bench.checkout.absent(folders)
    leftovers.mark(folders - gone, "own")
    if gone and _passing(await try_tests(bench, state)) < _passing(before):
        # The user made one by hand, for the build or the tests to write in.
        leftovers.mark(gone, "needed")
        await bench.reset(state)
    if written and not await bench.builds(state):
        # Such as what `./configure` writes: the build may renew it, and cannot make it from nothing.
        leftovers.mark(written, "needed")
        await bench.reset(state)
    return bool(written or gone)


async def try_tests(bench: Bench, state: ChangeSet) -> Results | None:
    return await unless_broken(run_tests(bench, state)) if await bench.builds(state) else None


def _passing(run: Results | None) -> int:
    return sum(result.status == "passed" for result in run.by_name.values()) if run else -1
