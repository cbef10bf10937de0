"""Whether the preprocessor kept the lines that a change touched."""

import re
from collections.abc import Callable, Iterator, Sequence

from air_lsp.api import differences

_DIRECTIVE = re.compile(r"\ufeff?\s*#\s*(\w+)\s*(.*)")
_LINE_MARKER = re.compile(r'# (\d+) "((?:[^"\\]|\\.)*)"')
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"', re.DOTALL)


def changed_branches(before: str, after: str) -> list[range | None]:
    """For each changed line of `after`, the innermost branch of an `#if` that it is in, if any."""
    lines = _without_comments(after).split("\n")
    branches = list(_branches(lines))
    found: dict[range | None, None] = {}
    for line in _changed_lines(before.split("\n"), after.split("\n")):
        around = [branch for branch in branches if branch.start <= line < branch.stop]
        found[min(around, key=len, default=None)] = None
    return list(found)


def kept_lines(preprocessed: str, is_the_file: Callable[[str], bool]) -> set[int]:
    """The lines of one file that left something in the output of `-E -dD -dI`."""
    lines = preprocessed.split("\n")
    return {
        number for index, name, number in numbered_lines(lines) if lines[index].strip() and is_the_file(name)
    }


def numbered_lines(preprocessed: Sequence[str]) -> Iterator[tuple[int, str, int]]:
    """The index of each line of a preprocessor's output, with the file and the line that it is from."""
    name, number = "", 0
    for index, text in enumerate(preprocessed):
        if text.startswith("# ") and (marker := _LINE_MARKER.match(text)):
            name, number = re.sub(r"\\(.)", r"\1", marker[2]), int(marker[1])
        else:
            yield index, name, number
            number += 1


def _changed_lines(before: list[str], after: list[str]) -> Iterator[int]:
    """A deletion counts as a change to the line that followed it."""
    for _, added in differences(before, after):
        yield from range(added.start + 1, max(added.stop, added.start + 1) + 1)


def _branches(lines: list[str]) -> Iterator[range]:
    """The lines after each `#if`, `#elif` or `#else`, with the directive that ends them."""
    opened: list[int | None] = []
    for number, text in enumerate(lines, 1):
        directive = _DIRECTIVE.match(text)
        word = directive[1] if directive else ""
        if opened and word.startswith(("el", "endif")) and (start := opened.pop()):
            yield range(start, number + 1)
        if directive and word.startswith(("if", "el")):
            opened.append(None if not opened and _is_guard(directive, lines, number) else number + 1)


def _is_guard(directive: re.Match[str], lines: list[str], number: int) -> bool:
    code = [text for text in lines if text.strip("\ufeff \t\r") and "pragma" not in text]
    following = _DIRECTIVE.match(code[1]) if len(code) > 1 else None
    is_first = code[0] is lines[number - 1] and "endif" in code[-1]
    return (
        is_first
        and directive[1] == "ifndef"
        and bool(following and following[2].split()[:1] == directive[2].split())
    )


def _without_comments(text: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda m: m[0] if m[0].startswith('"') else "\n" * m[0].count("\n"), text)
