"""Everything that is measured on one break."""

from collections.abc import Collection
from typing import Any

import floor
import judging
import subject
from clangd import Clangd
from plan import Slot
from sources import Break
from tree import Tree

Record = dict[str, Any]

_CHARACTERS_PER_TOKEN = 3.5


def measure(tree: Tree, slot: Slot, seed: int, parts: Collection[str], clangd: Clangd | None) -> Record:
    record: Record = {"name": slot.name, "kind": slot.kind, "seed": seed}
    found = floor.draw(tree, slot.draws(tree.sources, seed))
    if found is None:
        return record | {"skipped": "No draw broke the build and had a known fix that builds."}
    drawn = found.drawn
    record |= {
        "discarded": found.discarded,
        "break": judging.diff(tree.sources, {}, drawn.broken),
        "known_fix": judging.diff(tree.sources, drawn.broken, drawn.fixed),
        "failing_seconds": round(found.failing.seconds, 3),
        "floor_seconds": round(found.failing.seconds + found.repaired.seconds, 3),
    }
    if "fix" in parts or "prompt" in parts:
        tree.reset()
        subject.warm(tree)
        tree.show(drawn.broken)
    if "fix" in parts:
        report, seconds = subject.fix(tree)
    # The prompt comes second, as it would leave the failing build done for the timed run.
    if "prompt" in parts:
        record["prompt"] = _prompt(tree, drawn)
    if "fix" in parts:
        record["air"] = {"seconds": round(seconds, 3)} | _judged(tree, drawn, report)
    if clangd:
        tree.reset()
        tree.show(drawn.broken)
        builds, titles = clangd.repair(found.failing)
        same = judging.same_in_effect(tree.sources, tree.changes(), drawn.fixed)
        record["clangd"] = {"builds": builds, "same": same, "titles": titles}
    return record


def _prompt(tree: Tree, drawn: Break) -> Record:
    prompt = subject.first_prompt(tree)
    return {
        "asked": bool(prompt),
        "missing": judging.lines_missing(tree.sources, drawn, prompt),
        "tokens": round(len(prompt) / _CHARACTERS_PER_TOKEN),
    }


def _judged(tree: Tree, drawn: Break, report: Record) -> Record:
    record = {key: report[key] for key in ("status", "title", "summary", "attempts") if key in report}
    if report["status"] == "fixed":
        record["verdict"] = _verdict(tree, drawn, report["diff"])
    if report.get("diff") and record.get("verdict") != "same":
        record["diff"] = report["diff"]
    if report["status"] == "choices":
        record["choices"] = [
            {"title": choice["title"], "diff": choice["diff"], "same": _is_known(tree, drawn, choice["diff"])}
            for choice in report["choices"]
        ]
    return record


def _verdict(tree: Tree, drawn: Break, diff: str) -> str:
    if _is_known(tree, drawn, diff):
        return "same"
    tree.reset()
    tree.show(drawn.broken)
    if not tree.patch(diff):
        return "does not apply"
    if drawn.fixed and judging.same_in_effect(tree.sources, tree.changes(), {}):
        return "reverts"
    return "differs" if tree.build().passed else "does not build"


def _is_known(tree: Tree, drawn: Break, diff: str) -> bool:
    tree.show(drawn.broken)
    return tree.patch(diff) and judging.same_in_effect(tree.sources, tree.changes(), drawn.fixed)
