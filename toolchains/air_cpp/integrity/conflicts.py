"""To settle a merge conflict is to choose a side, so a change is compared with the side that it chose."""

import re

from air_lsp.api import FileChange

_CONFLICT = re.compile(
    r"^<{7}(?: .*)?\r?\n(?P<ours>(?s:.*?))^(?:\|{7}(?s:.*?)^)?={7}\r?\n(?P<theirs>(?s:.*?))^>{7}.*\n?",
    re.MULTILINE,
)


def settled(change: FileChange) -> FileChange:
    """Every line keeps its number."""
    if not change.before or "<<<<<<<" not in change.before:
        return change
    kept = {line.strip() for line in (change.after or "").split("\n")}

    def choose(conflict: re.Match[str]) -> str:
        side = min(
            ("ours", "theirs"), key=lambda s: len({x.strip() for x in conflict[s].splitlines()} - kept)
        )
        lead = conflict.string.count("\n", conflict.start(), conflict.start(side))
        return (
            "\n" * lead
            + conflict[side]
            + "\n" * conflict.string.count("\n", conflict.end(side), conflict.end())
        )

    return FileChange(change.path, _CONFLICT.sub(choose, change.before), change.after)
