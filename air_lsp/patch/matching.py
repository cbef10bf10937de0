"""Where a SEARCH lies in a file. All lines here are without their ends."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec import Struct

from air_lsp.contracts.text import printable
from air_lsp.patch.readings import indentation

_STRING_OR_SPACES = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)')|[ \t\xa0]+""")
_COMMENT = re.compile(r"\s*(?://|/\*|#\s)")
_IN_COMMENT = re.compile(r"//|/\*(?!.*\*/)|(?:^|\s)#\s|^\*\s")


class Match(Struct, frozen=True):
    # For each line of `search`, its index in the file. None for a blank line that the file lacks.
    places: tuple[int | None, ...]
    search: Sequence[str]
    replace: Sequence[str]

    @property
    def span(self) -> range:
        found = [place for place in self.places if place is not None]
        return range(found[0], found[-1] + 1)


def find_matches(lines: Sequence[str], search: Sequence[str], replace: Sequence[str]) -> list[Match]:
    """Every match of the strictest kind that has any: exact, but for spaces, but for blank lines, partial.

    `search` must hold more than whitespace.
    """
    starts = occurrences(lines, search)
    if not starts:
        keys, wanted = [loosely(line) for line in lines], [loosely(line) for line in search]
        starts = occurrences(keys, wanted)
        if not starts:
            found = [Match(places, search, replace) for places in _despite_blank_lines(keys, wanted)]
            return found or _in_part_of_lines(lines, search, replace)
    return [Match(tuple(range(start, start + len(search))), search, replace) for start in starts]


def occurrences(lines: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Overlapping ones too."""
    run, size = list(wanted), len(wanted)
    return [
        start
        for start in range(len(lines) - size + 1)
        if lines[start] == run[0]
        and lines[start + size - 1] == run[-1]
        and list(lines[start : start + size]) == run
    ]


def loosely(line: str) -> str:
    """The line as a model would be shown it, less the spaces that mean nothing. Those in a string do."""
    line = line.strip() if line.isascii() else printable(line).strip()
    if "  " not in line and "\t" not in line and "\xa0" not in line:
        return line
    return _STRING_OR_SPACES.sub(lambda found: found[1] or " ", line)


def _despite_blank_lines(keys: list[str], wanted: list[str]) -> list[tuple[int | None, ...]]:
    in_file = [index for index, key in enumerate(keys) if key]
    in_search = [index for index, key in enumerate(wanted) if key]
    found = []
    for start in occurrences([keys[index] for index in in_file], [wanted[index] for index in in_search]):
        places = dict(zip(in_search, in_file[start : start + len(in_search)], strict=True))
        # The blank lines that both have are paired, going outwards from the lines that match.
        below = [(index, 1) for index in range(in_search[0], len(wanted)) if not wanted[index]]
        above = [(index, -1) for index in reversed(range(in_search[0]))]
        for index, step in below + above:
            if index - step in places:
                place = places[index - step] + step
                if 0 <= place < len(keys) and not keys[place]:
                    places[index] = place
        found.append(tuple(places.get(index) for index in range(len(wanted))))
    return found


def _in_part_of_lines(lines: Sequence[str], search: Sequence[str], replace: Sequence[str]) -> list[Match]:
    """Matches that lack the start of their first line or the end of their last, made whole."""
    if not (search[0].strip() and search[-1].strip() and "".join(replace).strip()):
        return []
    text = "\n".join(line.strip() for line in lines)
    needle = "\n".join(line.strip() for line in search)
    edge_before = r"(?<!\w)" if re.match(r"\w", needle) else ""
    edge_after = r"(?!\w|\.\d)" if re.match(r"\w", needle[-1]) else ""
    offsets = [
        found.start() for found in re.finditer(f"(?={edge_before}{re.escape(needle)}{edge_after})", text)
    ]
    matches = []
    line = 0
    for previous, offset in pairwise([0, *offsets]):
        line += text.count("\n", previous, offset)
        matches.append(Match(tuple(range(line, line + len(search))), search, replace))
    if len(matches) != 1:
        return matches
    head = text[: offsets[0]].rpartition("\n")[2]
    tail = text[offsets[0] + len(needle) :].partition("\n")[0]
    completed = _completed(head, tail, search, replace)
    return [Match(matches[0].places, *completed)] if completed else []


def _completed(
    head: str, tail: str, search: Sequence[str], replace: Sequence[str]
) -> tuple[list[str], list[str]] | None:
    """SEARCH and REPLACE with the text that they left out, or None if its place in REPLACE is a guess."""
    old, new = ("\n".join(line.strip() for line in side) for side in (search, replace))
    claims_whole_line = bool(head and indentation(search[0]))
    already_there = old in new and new in head + old + tail
    would_double = any(
        rest and has(new, rest) and not has(old, rest)
        for has, rest in ((str.startswith, head.strip()), (str.endswith, tail.strip()))
    )
    if claims_whole_line or already_there or would_double or _IN_COMMENT.search(head):
        return None
    tail_goes_to = len(replace) - 1
    if len(search) != len(replace):
        if head or not _COMMENT.match(tail):
            return None
        likeness = [SequenceMatcher(None, search[-1].strip(), line.strip()).ratio() for line in replace]
        tail_goes_to = likeness.index(max(likeness))
    elif _IN_COMMENT.search(replace[-1]) and not _IN_COMMENT.search(search[-1]) and tail:
        return None
    whole_search, whole_replace = list(search), list(replace)
    for side, last in ((whole_search, -1), (whole_replace, tail_goes_to)):
        side[0] = indentation(side[0]) + head + side[0].lstrip()
        side[last] = side[last].rstrip() + tail
    return whole_search, whole_replace
