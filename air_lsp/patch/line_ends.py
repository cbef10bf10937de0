"""Line ends for new lines, taken from the lines around them."""

from collections.abc import Sequence


def line_end(line: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if line.endswith(end)), "")


def line_end_near(lines: Sequence[str], index: int) -> str:
    """That of the line at `index`, or else of the nearest line above or below that has one."""
    index = max(0, min(index, len(lines) - 1))
    for nearby in (range(index, -1, -1), range(index, len(lines))) if lines else ():
        for place in nearby:
            if lines[place].endswith("\n"):
                return line_end(lines[place])
    # A lone CR is a stray character, unless the file knows no other end.
    return "\r" if len(lines) > 1 else "\n"
