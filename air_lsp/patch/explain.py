"""What to tell whoever quoted lines that the file does not have, or has twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from heapq import nlargest

from air_lsp.contracts.text import printable
from air_lsp.patch.matching import loosely, occurrences

_MOST_LINES_SHOWN = 30
_LONGEST_LINE_SHOWN = 200
_MOST_PLACES_LISTED = 8
_MARGIN = 2
_SHORTLIST = 300
_WORD = re.compile(r"\w+")


def why_absent(lines: Sequence[str], wanted: Sequence[str], replacement: Sequence[str]) -> str:
    """Sentences to follow the statement that `wanted` was not found."""
    keys, wanted_keys = [loosely(line) for line in lines], [loosely(line) for line in wanted]
    new_keys = [loosely(line) for line in replacement]
    remarks = []
    if len("".join(new_keys)) > 3 and (done := occurrences(keys, new_keys)):
        remarks.append(f"The new text is already at line {done[0] + 1}: the change may have been made.")
    present = set(keys)
    if missing := next((key for key in wanted_keys if key and key not in present), None):
        remarks.append(f"The file has no line `{missing[:_LONGEST_LINE_SHOWN]}`.")
    start = _likeliest_start(keys, wanted_keys)
    if start is not None:
        first = max(start - _MARGIN, 0)
        shown = lines[first : start + len(wanted) + _MARGIN][:_MOST_LINES_SHOWN]
        remarks.append(f"The nearest lines are {first + 1} to {first + len(shown)}:\n{quoted(shown)}")
    return " ".join(remarks)


def list_places(starts: Sequence[int]) -> str:
    numbers = [str(start + 1) for start in starts[:_MOST_PLACES_LISTED]]
    more = ", ..." if len(starts) > _MOST_PLACES_LISTED else ""
    return f"{len(starts)} places, at lines {', '.join(numbers)}{more}"


def quoted(lines: Sequence[str]) -> str:
    """Fenced and without numbers, so that a model can copy from it."""
    shown = (printable(line.rstrip("\r\n"))[:_LONGEST_LINE_SHOWN] for line in lines)
    return "\n".join(("```", *shown, "```"))


def _likeliest_start(keys: list[str], wanted: list[str]) -> int | None:
    """Each wanted line votes for the places where it, or a line like it, occurs. Rare lines count more."""
    places = defaultdict(list)
    for index, key in enumerate(keys):
        places[key[:_LONGEST_LINE_SHOWN]].append(index)
    votes: dict[int, float] = defaultdict(float)
    # Looking for a similar line reads the whole file, so only the longest strangers get that.
    strangers = Counter({key: len(key) for key in wanted if key[:_LONGEST_LINE_SHOWN] not in places})
    similar = {key: _most_similar(key[:_LONGEST_LINE_SHOWN], places) for key, _ in strangers.most_common(2)}
    for offset, key in enumerate(wanted):
        for alike in similar.get(key, [key[:_LONGEST_LINE_SHOWN]]) if key else []:
            for index in places.get(alike, []):
                votes[max(index - offset, 0)] += 1 / len(places[alike])
    return max(votes, key=lambda start: votes[start], default=None)


def _most_similar(line: str, lines: Iterable[str]) -> list[str]:
    """One line or none. difflib is slow, so it sees only those that share the most words."""
    words = set(_WORD.findall(line))
    shortlist = nlargest(_SHORTLIST, lines, key=lambda other: len(words.intersection(_WORD.findall(other))))
    return get_close_matches(line, shortlist, n=1, cutoff=0.5)
