"""Edits by byte offset, which is how compilers and tree-sitter count."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from air_lsp.api import BOM, Basis, ChangeSet, FileChange, Files, FixIt, PatchRefused, decode, encode


class Edit(Struct, frozen=True, order=True):
    path: str
    start: int
    end: int
    # Written with `\n`, which becomes the file's own line end.
    text: str


class Repair(NamedTuple):
    """A candidate that is still edits, and so can be joined with the repairs of other errors."""

    title: str
    edits: Sequence[Edit]
    basis: Basis


def changes_of(edits: Iterable[Edit], files: Files) -> ChangeSet:
    """Empty if the edits overlap, or touch a file that is not the project's to change."""
    by_path = defaultdict(list)
    for edit in sorted(set(edits)):
        by_path[edit.path].append(edit)
    changes = []
    for path, in_file in by_path.items():
        try:
            resolved = files.resolve(path)
        except PatchRefused:
            return ChangeSet()
        before = files.read(resolved)
        after = None if before is None else edited(encode(before), in_file)
        if after is None:
            return ChangeSet()
        changes.append(FileChange(resolved, before, decode(after)))
    return ChangeSet.of(changes)


def edit_of(fixit: FixIt, files: Files) -> Edit:
    text = files.read(fixit.file) or ""
    start, end = offset_of(text, fixit.line, fixit.column), offset_of(text, fixit.end_line, fixit.end_column)
    return Edit(fixit.file, start, end, fixit.replacement)


def offset_of(text: str, line: int, column: int = 1) -> int:
    lines = encode(text).split(b"\n")
    return sum(len(before) + 1 for before in lines[: line - 1]) + column - 1


def edited(data: bytes, edits: list[Edit]) -> bytes | None:
    # Nothing may come before a BOM.
    position = len(encode(BOM)) if data.startswith(encode(BOM)) else 0
    pieces = [data[:position]]
    for number, edit in enumerate(edits):
        if (number and edit.start < position and edits[number - 1].end) or edit.end > len(data) + 1:
            return None
        start = max(edit.start, position)
        pieces += [data[position:start], re.sub(rb"\r?\n", _line_end_near(data, start), encode(edit.text))]
        position = max(edit.end, start)
    return b"".join([*pieces, data[position:]])


def _line_end_near(data: bytes, offset: int) -> bytes:
    end = data.find(b"\n", offset)
    end = data.rfind(b"\n") if end < 0 else end
    return b"\r\n" if end > 0 and data[end - 1 : end] == b"\r" else b"\n"
