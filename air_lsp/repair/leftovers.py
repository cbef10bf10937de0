"""Finds what the user's own builds and tests have left among the sources. A fresh checkout has none of it."""

from collections.abc import Awaitable, Callable
from posixpath import dirname

from air_lsp.patch.changeset import ChangeSet
from air_lsp.repair.bench import Bench, unless_broken
from air_lsp.repair.test_runs import Results, run_tests


async def leave_out_leftovers(bench: Bench, testable: Callable[[], Awaitable[ChangeSet | None]]) -> bool:
    """An untracked file is a leftover if the project makes it again, and a folder if nothing else is in it.

    `testable` gives a state of the project with no candidate in it. Returns whether anything was examined.
    """
    leftovers, checkout, snapshot = bench.checkout.leftovers, bench.checkout, bench.snapshot
    if not (unexamined := leftovers.unexamined):
        return False
    filled = {dirname(path) for path in (*snapshot.paths(), *snapshot.tree.directories)}
    # No test writes a source, nor what editors and other tools hide.
    is_data = (not (bench.project.is_source(path) or "/." in f"/{path}") for path in unexamined - filled)
    if not (leftovers.in_state("written") or leftovers.in_state("makeable") or any(is_data)):
        return False
    if (state := await testable()) is None or not (before := await try_tests(bench, state)):
        return False
    await bench.reset(state)
    written, makeable = leftovers.in_state("written"), leftovers.in_state("makeable")
    folders = unexamined & snapshot.tree.directories
    leftovers.mark(unexamined - written - makeable, "own")
    with leftovers.trying_without(written | makeable | folders):
        await bench.reset(state)
        gone = folders - (await checkout.digests_of(folders)).keys()
        made, is_harmless = {}, True
        if written or makeable or gone:
            is_harmless = _passing(await try_tests(bench, state)) >= _passing(before)
            made = await checkout.digests_of(written | makeable)
            if state and await bench.builds(ChangeSet()):
                made |= await checkout.digests_of(written | makeable)
    # One that a rule would make otherwise, as it may `config.h` from a sample, has been edited by the user.
    unedited = {path for path in makeable if made.get(path, is_harmless) in (snapshot.digests[path], True)}
    leftovers.mark(written | makeable, "needed")
    leftovers.mark((written & made.keys()) | unedited, "leftover")
    # The user may have made a folder by hand, for the build or the tests to write in.
    leftovers.mark(gone, "leftover" if is_harmless else "needed")
    await bench.reset(state)
    return True


async def try_tests(bench: Bench, state: ChangeSet) -> Results | None:
    return await unless_broken(run_tests(bench, state)) if await bench.builds(state) else None


def _passing(run: Results | None) -> int:
    return sum(result.status == "passed" for result in run.by_name.values()) if run else -1
