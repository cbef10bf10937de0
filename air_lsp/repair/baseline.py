"""Which tests failed before a change, so that the change is not blamed for them."""

import contextlib
import json

from msgspec import Struct

from air_lsp.contracts.errors import AirError, Refused
from air_lsp.patch.changeset import ChangeSet
from air_lsp.repair.bench import Bench
from air_lsp.repair.toolchain import TestRun
from air_lsp.workspace.files import read_text


class Baseline(Struct, frozen=True):
    # Completes "it also fails ...".
    when: str
    failing: frozenset[str]


async def find_baseline(bench: Bench, *, builds: bool) -> Baseline | None:
    """The snapshot itself if it builds, else the last one that was tested, else HEAD built now."""
    if builds:
        await bench.build(ChangeSet())
        return Baseline("without the change", _failing(await bench.builder.run_tests()))
    repository = bench.checkout.repository
    with contextlib.suppress(ValueError, KeyError):
        record = json.loads(read_text(bench.checkout.folder / _RECORD) or "{}")
        # Across a commit or a branch switch, an old failure may long have been mended.
        if record["head"] == (repository and repository.head):
            return Baseline("in the last tested build", frozenset(record["failing"]))
    if repository is None:
        return None
    uncommitted = await repository.uncommitted(bench.snapshot, bench.snapshot.overlays)
    try:
        if not uncommitted or not (await bench.build(uncommitted.inverse())).ok:
            return None
        return Baseline("at HEAD", _failing(await bench.builder.run_tests()))
    except Refused:
        raise
    except AirError:
        return None


def remember_baseline(bench: Bench, run: TestRun) -> None:
    """Call with a run of the snapshot as it is."""
    repository = bench.checkout.repository
    record = {"head": repository and repository.head, "failing": sorted(_failing(run))}
    (bench.checkout.folder / _RECORD).write_text(json.dumps(record))


_RECORD = "baseline.json"


def _failing(run: TestRun) -> frozenset[str]:
    return frozenset(result.name for result in run.results if result.status == "failed")
