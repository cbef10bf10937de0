"""One run of the tests, in which a failure has had its second chance."""

from collections import Counter
from collections.abc import Collection

from msgspec import Struct, structs

from air_lsp.patch.changeset import ChangeSet
from air_lsp.repair.bench import Bench
from air_lsp.repair.toolchain import TestResult


class Results(Struct, frozen=True):
    by_name: dict[str, TestResult]
    # The first results of those that failed, and then passed.
    flaky: tuple[TestResult, ...] = ()
    log: str = ""


async def run_tests(bench: Bench, changes: ChangeSet, changed: Collection[str] = ()) -> Results:
    """For changes that build. Tests that the `changed` files cannot affect may be left out."""
    await bench.prepare_tests(changes)
    run = await bench.builder.run_tests(changed)
    results = {result.name: result for result in run.results}
    failures = [result for result in results.values() if result.status == "failed" and not result.unfinished]
    if not failures:
        return Results(results, (), run.log)
    # With the tests before it, since one of those may be what it needs, or what gets in its way.
    ran = [name for name, result in results.items() if result.status in ("passed", "failed")]
    again = [name for name in ran[: ran.index(failures[-1].name) + 1] if not results[name].unfinished]
    await bench.prepare_tests(changes)
    second = await bench.builder.rerun_tests(again)
    flaky = []
    for result in second.results:
        first = results.get(result.name)
        if first in failures and result.status == "passed":
            flaky.append(first)
            results[result.name] = result
        elif first in failures and result.status == "failed":
            # What differs between two runs of the same code says nothing about the code.
            steady = Counter(first.symptoms) & Counter(result.symptoms)
            results[result.name] = structs.replace(first, symptoms=tuple(steady.elements()) or first.symptoms)
        elif first and (result.status == "failed" or first.status == "not run"):
            results[result.name] = result
    log = f"{run.log}\nOnce more, from a clean state and one at a time:\n{second.log}"
    return Results(results, tuple(flaky), log)
