"""Finds the unified diffs in a text, which may also hold prose, fences or mail headers.

unidiff reads the hunks. It drops lines in silence when a count is too small, so it is given only hunks
whose extent has been checked here.
"""

import re
from collections import deque
from itertools import islice

from msgspec import Struct
from unidiff import Hunk, PatchSet, UnidiffParseError

from air_lsp.patch.changeset import PatchRefused
from air_lsp.patch.diff_headers import HEADER_FIELD, Header, promises_hunks, read_header
from air_lsp.patch.git_syntax import NO_NEWLINE, git_lines
from air_lsp.patch.headings import FENCE
from air_lsp.patch.readings import indentation

_SIGN_OF_DIFF = re.compile(
    r"^[ \t]*(?:\+\+\+ .*\n[ \t]*@@|diff --git .*\n[ \t]*(?:new|old|deleted|sim))", re.M
)
_NUMBERED = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_HUNK = re.compile(r"@@(?:\s|$)")
_MAIL = re.compile(r"From [0-9a-f]{40,64} ")
_BINARY = re.compile(r"Binary files (.+) and .+ differ")
# After a hunk: a mail's signature, or after a blank line a Markdown list or rule.
_EPILOGUE = re.compile(r"-- ?\r?\n\d|\r?\n(?:[-+] \S|---+\s*$)")
_BODY_STARTS = (" ", "+", "-", "\\", "\n", "\r\n")
_CONTEXT = 3
_LOOK_AHEAD = 200


class FileDiff(Struct, frozen=True):
    header: Header
    # Those that came without line numbers start at -1.
    hunks: list[Hunk]
    # Which mail of a series it is in.
    commit: int


def holds_diff(text: str) -> bool:
    return _SIGN_OF_DIFF.search(text) is not None


def parse_diff(text: str) -> tuple[list[FileDiff], str]:
    """The diffs, and the text around them."""
    lines = _Lines(text)
    diffs: list[FileDiff] = []
    around: list[str] = []
    commit = 0
    while line := lines.peek():
        if line.lstrip(" \t").startswith("diff --git ") or lines.at_names(margin=indentation(line)):
            lines.margin, lines.has_added_cr = indentation(line), line.endswith("\r\n")
            diffs.append(_take_file(lines, commit))
            lines.margin, lines.has_added_cr = "", False
        elif _MAIL.match(line):
            commit += 1
            while (
                lines.peek() and lines.peek().rstrip() != "---" and not lines.peek().startswith("diff --git ")
            ):
                lines.take()
        else:
            _refuse_if_part_of_diff(line)
            around.append(lines.take())
    in_open_fence = sum(FENCE.match(line) is not None for line in around) % 2 == 1
    if in_open_fence and text.rpartition("\n")[2].lstrip().startswith("+"):
        raise PatchRefused("The diff is cut off in its last line.")
    return diffs, "".join(around)


class _Lines:
    """Lines less what was added to a whole diff: a Markdown list's margin, or an editor's CRs."""

    def __init__(self, text: str) -> None:
        self._lines = deque(git_lines(text))
        if self._lines and not text.endswith("\n"):
            self._lines[-1] += "\r\n" if self._lines[0].endswith("\r\n") and not text.endswith("\r") else "\n"
        self.margin = ""
        self.has_added_cr = False

    def peek(self, ahead: int = 0) -> str:
        """Empty at the end of the text."""
        line = next(islice(self._lines, ahead, None), "")
        if self.has_added_cr and line.endswith("\r\n"):
            line = line[:-2] + "\n"
        return line.removeprefix(self.margin)

    def take(self) -> str:
        line = self.peek()
        self._lines.popleft()
        return line

    def at_names(self, margin: str = "") -> bool:
        return self.peek().startswith(f"{margin}--- ") and self.peek(1).startswith(f"{margin}+++ ")

    def at_body(self) -> bool:
        return self.peek().startswith(_BODY_STARTS) and not self.at_names()


def _refuse_if_part_of_diff(line: str) -> None:
    if binary := _BINARY.match(line):
        raise PatchRefused(f"{binary[1]} is a binary file, and Air applies only changes to text.")
    if line.startswith(("diff --cc ", "diff --combined ")):
        raise PatchRefused(f"`{line.strip()}` is the diff of a merge, which cannot be applied.")
    if _HUNK.match(line.lstrip()):
        raise PatchRefused(f"The hunk `{line.strip()}` has no `--- a/PATH` and `+++ b/PATH` lines before it.")


def _take_file(lines: _Lines, commit: int) -> FileDiff:
    fields: dict[str, str] = {}
    while "+++" not in fields and (field := HEADER_FIELD.match(lines.peek())) and field[1] not in fields:
        fields[field[1]] = field[2].rstrip("\r")
        lines.take()
    header = read_header(fields)
    name = header.names[0]
    hunks = _take_hunks(lines, name)
    if not hunks and (header.action == "edit" or promises_hunks(fields)):
        raise PatchRefused(f"The diff of {name} has no hunk: it is cut off, or lacks an `@@` line.")
    return FileDiff(header, hunks, commit)


def _take_hunks(lines: _Lines, name: str) -> list[Hunk]:
    hunks = []
    while _HUNK.match(lines.peek()):
        title = lines.take().strip()
        numbers = _NUMBERED.match(title)
        try:
            if numbers:
                body = _take_counted(lines, int(numbers[2] or 1), int(numbers[3] or 1))
            else:
                body = _take_uncounted(lines)
            _refuse_changes_left_behind(lines)
            hunks.append(_read_hunk(int(numbers[1]) if numbers else -1, body))
        except (PatchRefused, UnidiffParseError) as problem:
            raise PatchRefused(f"Hunk {len(hunks) + 1} of {name} (`{title}`): {problem}") from None
    return hunks


def _take_counted(lines: _Lines, old: int, new: int) -> list[str]:
    body = []
    while (old > 0 or new > 0) and lines.peek().startswith(_BODY_STARTS):
        body.append(line := lines.take())
        old -= not line.startswith(("+", "\\"))
        new -= not line.startswith(("-", "\\"))
    if lines.peek().startswith("\\"):
        body.append(lines.take())
    if 0 < old == new <= _CONTEXT:
        # Editors and chats trim blank lines from the end. They must still match the file.
        return body + [" \n"] * old
    if old > 0 or new > 0:
        raise PatchRefused(
            "It has fewer lines than its header counts: it is cut off, or the counts are wrong."
        )
    while min(old, new) == 0 and lines.at_body() and not _EPILOGUE.match(lines.peek() + lines.peek(1)):
        old -= lines.take().startswith(("+", "-"))
    if min(old, new) < 0:
        raise PatchRefused("It has more lines than its header counts. Correct the counts.")
    return body


def _take_uncounted(lines: _Lines) -> list[str]:
    body = []
    while lines.at_body():
        body.append(lines.take())
    while body and not body[-1].strip():
        body.pop()
    if body and not lines.peek() and not body[-1].startswith(" "):
        raise PatchRefused("It has no counts and nothing after its last change, so it may be cut off.")
    return body


def _refuse_changes_left_behind(lines: _Lines) -> None:
    """A line of context that lost its leading space would end the hunk early."""
    for ahead in range(_LOOK_AHEAD):
        line = lines.peek(ahead)
        if not line.strip() or FENCE.match(line) or line.startswith(("--", "@@", "diff ")):
            return
        if line.startswith(("+", "-")):
            raise PatchRefused(f"Its line `{lines.peek().strip()}` must begin with a space, `+` or `-`.")


def _read_hunk(start: int, body: list[str]) -> Hunk:
    if not any(line.startswith(("+", "-")) for line in body):
        raise PatchRefused("It changes nothing.")
    # The marker's words depend on the locale, and a blank line may have lost its leading space.
    body = [NO_NEWLINE if line[0] == "\\" else line if line[0] in " +-" else f" {line}" for line in body]
    old, new = (sum(line[0] in signs for line in body) for signs in (" -", " +"))
    hunk = PatchSet(["--- a\n", "+++ b\n", f"@@ -1,{old} +1,{new} @@\n", *body])[0][0]
    hunk.source_start = start
    return hunk
