"""Results as text: a line for a break, and the figures for a run."""

from collections import Counter
from statistics import median

from measure import Record
from plan import KINDS

_COLUMNS = ("breaks", "repaired", "same", "differs", "wrong", "choices", "clangd", "prompt")


def line(record: Record) -> str:
    if "skipped" in record:
        return f"{record['name']:40} skipped: {record['skipped']}"
    words = [f"{record['name']:40} floor {record['floor_seconds']:5.1f} s"]
    if air := record.get("air"):
        words.append(f"air {air['seconds']:5.1f} s {air['status']:7} {air.get('verdict', ''):7}")
    if clangd := record.get("clangd"):
        words.append(f"clangd {'fixed' if clangd['builds'] else 'unfixed':7}")
    if prompt := record.get("prompt"):
        words.append(f"prompt {prompt['tokens']} tokens, {len(prompt['missing'])} lines missing")
    return "  ".join(words)


def summary(records: list[Record]) -> str:
    # A break that was run again counts once, by its last result.
    latest = {(record["seed"], record["name"]): record for record in records}.values()
    measured = [record for record in latest if "skipped" not in record]
    lines = [" " * 13 + "".join(f"{column:>9}" for column in _COLUMNS)]
    for kind in [*KINDS, "all"]:
        counts = Counter(mark for row in measured if kind in ("all", row["kind"]) for mark in _marks(row))
        lines.append(f"{kind:13}" + "".join(f"{counts[column]:9}" for column in _COLUMNS))
    lines.append("")

    def share(label: str, mark: str, part: str) -> None:
        if rows := [row for row in measured if part in row]:
            count = sum(mark in _marks(row) for row in rows)
            lines.append(f"{label}: {count} of {len(rows)} ({count / len(rows):.0%})")

    share("Repaired by Air with no model", "repaired", "air")
    share("  the same as the known fix", "same", "air")
    share("Offered as choices", "choices", "air")
    share("  with the known fix among them", "known choice", "air")
    share("Wrong (called fixed, but reverts the user's change or does not build)", "wrong", "air")
    share("Builds after clangd's quick fixes", "clangd", "clangd")
    share("  the same as the known fix", "clangd same", "clangd")
    times = [(row["air"]["seconds"], row["floor_seconds"]) for row in measured if "repaired" in _marks(row)]
    if times:
        allowed = median(air / (1.5 * floor + 1) for air, floor in times)
        lines.append(f"Median time / (1.5 * floor + 1 s), over repaired breaks: {allowed:.2f}")
        lines.append(f"Median time / floor: {median(air / floor for air, floor in times):.2f}")
    share("First prompt holds every line of the known fix", "prompt", "prompt")
    if sizes := [row["prompt"]["tokens"] for row in measured if row.get("prompt", {}).get("asked")]:
        lines.append(f"Median prompt: {median(sizes):.0f} tokens, estimated as characters / 3.5")
    for label, names in {
        "Wrong": [row["name"] for row in measured if "wrong" in _marks(row)],
        "Builds but differs, so read its diff": [row["name"] for row in measured if "differs" in _marks(row)],
        "Skipped": [row["name"] for row in latest if "skipped" in row],
    }.items():
        if names:
            lines.append(f"{label}: {', '.join(names)}")
    return "\n".join(lines)


def _marks(record: Record) -> set[str]:
    air, clangd, prompt = (record.get(part, {}) for part in ("air", "clangd", "prompt"))
    repaired = air.get("verdict") in ("same", "differs")
    marks = {
        "breaks": True,
        "repaired": repaired,
        "same": air.get("verdict") == "same",
        "differs": air.get("verdict") == "differs",
        "wrong": air.get("status") == "fixed" and not repaired,
        "choices": air.get("status") == "choices",
        "known choice": any(choice["same"] for choice in air.get("choices", [])),
        "clangd": clangd.get("builds"),
        "clangd same": clangd.get("same"),
        "prompt": prompt.get("asked") and not prompt["missing"],
    }
    return {mark for mark, holds in marks.items() if holds}
