"""Gives new lines the indentation that the file uses, where SEARCH shows that the model used another."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from air_lsp.patch.changeset import PatchRefused
from air_lsp.patch.matching import Match
from air_lsp.patch.readings import indentation

_TAB_WIDTH = 4
_LEVEL_WIDTHS = (2, 3, 4, 8)
# What follows a line that ends so is aligned or continued, and says nothing about levels.
_CONTINUED = tuple(",(=+-&|<\\*")


class Reindenter:
    def __init__(self, lines: Sequence[str], match: Match) -> None:
        self._lines = lines
        self._match = match
        # By line of SEARCH: the model's indentation, and the file's.
        self._pairs = {
            index: (indentation(line), indentation(lines[place]))
            for index, (line, place) in enumerate(zip(match.search, match.places, strict=True))
            if place is not None and line.strip()
        }
        self._is_needed = any(typed != real for typed, real in self._pairs.values())
        self._model_level, self._file_level = self._levels() if self._is_needed else (_TAB_WIDTH, "\t")

    def reindent(self, line: str, replaced: range) -> str:
        """`replaced` are the lines of SEARCH whose place this line takes. It is empty for an insertion."""
        if not self._is_needed:
            return line
        if not line.strip():
            return ""
        typed = indentation(line)
        return self._translate(typed, line, replaced) + line.removeprefix(typed)

    def _translate(self, typed: str, line: str, replaced: range) -> str:
        known = {seen for seen, _ in self._pairs.values()}
        if typed in known:
            return self._real(typed, replaced)
        if not typed and line.startswith("#"):
            return ""
        shallower = [seen for seen in sorted(known) if _width(seen) <= _width(typed)]
        base = max(shallower, key=_width) if shallower else min(sorted(known), key=_width)
        real, deeper = self._real(base, replaced), _width(typed) - _width(base)
        levels, rest = divmod(abs(deeper), self._model_level)
        step = self._file_level * levels + " " * rest
        if deeper < 0:
            return _narrowed(real, _width(step))
        is_alignment = self._file_level != "\t" and (rest or levels > 2) and self._continues(line)
        return real + (" " * deeper if is_alignment else step)

    def _real(self, typed: str, replaced: range) -> str:
        """What the nearest lines that the model indented so have in the file."""
        alike = {index: real for index, (seen, real) in self._pairs.items() if seen == typed}
        above = [real for index, real in alike.items() if index < replaced.start][-1:]
        below = [real for index, real in alike.items() if index >= replaced.stop][:1]
        nearest = [real for index, real in alike.items() if index in replaced] or above + below
        if all(len({len(real.expandtabs(size)) for real in nearest}) > 1 for size in (2, 4, 8)):
            raise PatchRefused(
                "SEARCH puts lines at one depth that the file has at several, so the depth of the new lines "
                "is unclear. Copy the file's indentation."
            )
        return nearest[0]

    def _continues(self, line: str) -> bool:
        lines = pairwise(self._match.replace)
        return any(below == line and above.rstrip().endswith(_CONTINUED) for above, below in lines)

    def _levels(self) -> tuple[int, str]:
        """The width of one level as the model typed it, and one level as the file has it."""
        pairs = sorted(set(self._pairs.values()), key=lambda pair: _width(pair[0]))
        reals = [real for _, real in pairs if real] or [indentation(line) for line in self._lines]
        has_tabs = any(real.startswith("\t") for real in reals)
        typed_level = _usual_step(self._match.search) or _usual_step(self._match.replace)
        if has_tabs:
            per_tab = (_width(typed) / real.count("\t") for typed, real in pairs if "\t" in real)
            shown = next((int(width) for width in per_tab if width in _LEVEL_WIDTHS), _TAB_WIDTH)
            return typed_level or shown, "\t"
        span = self._match.span
        real_level = _usual_step(self._lines[span.start : span.stop]) or _usual_step(self._lines)
        level = typed_level or real_level or _TAB_WIDTH
        return level, " " * (real_level or level)


def _usual_step(lines: Sequence[str]) -> int | None:
    steps: Counter[int] = Counter()
    for above, below in pairwise(line for line in lines if line.strip() and not line.startswith("#")):
        step = abs(_width(indentation(below)) - _width(indentation(above)))
        if step in _LEVEL_WIDTHS and not above.rstrip().endswith(_CONTINUED):
            steps[step] += 1
    return min(steps, key=lambda step: (-steps[step], step), default=None)


def _width(indent: str) -> int:
    return len(indent.expandtabs(_TAB_WIDTH))


def _narrowed(indent: str, columns: int) -> str:
    wanted = max(_width(indent) - columns, 0)
    while _width(indent) > wanted:
        indent = indent[:-1]
    return indent + " " * (wanted - _width(indent))
