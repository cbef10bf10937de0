"""Three-way merging of changes that were made to the same text."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import structs

from air_lsp.patch.changeset import ChangeSet, FileChange, Files

# Where a change starts and ends in the original, and what stands there afterwards.
_Span = tuple[int, int, str]


def combine(changesets: Iterable[ChangeSet]) -> ChangeSet | None:
    """Changes to the same files, as one. None if two of them change the same line."""
    by_path: dict[str, list[FileChange]] = {}
    for changes in changesets:
        for change in changes:
            by_path.setdefault(change.path, []).append(change)
    combined = [_merge(versions[0], [version.after for version in versions]) for versions in by_path.values()]
    return None if None in combined else ChangeSet.of(change for change in combined if change)


def rebase(changes: ChangeSet, files: Files) -> ChangeSet | None:
    """The same changes to files that have been edited since. None if an edit is in their way."""
    rebased = []
    for change in changes:
        now = files.read(change.path)
        merged = _merge(change, [change.after, now])
        if merged is None:
            return None
        rebased.append(structs.replace(merged, before=now))
    return ChangeSet.of(rebased)


def _merge(change: FileChange, versions: list[str | None]) -> FileChange | None:
    base = change.before
    distinct = [version for version in dict.fromkeys(versions) if version != base]
    if len(distinct) == 1:
        return structs.replace(change, after=distinct[0])
    if base is None or None in distinct:
        return None
    spans = sorted({span for version in distinct for span in _spans(base, version or "")})
    pieces, position = [], 0
    # Lines that are added at one point, as two includes are, both stay.
    for start, end, text in spans:
        if start < position:
            return None
        pieces += [base[position:start], text]
        position = end
    return structs.replace(change, after="".join([*pieces, base[position:]]))


def _spans(base: str, version: str) -> Iterator[_Span]:
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (base, version))
    same = len(os.path.commonprefix([old, new]))
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, old[same:], new[same:]
    ).get_opcodes():
        if tag != "equal":
            start = sum(map(len, old[: same + old_start]))
            removed = "".join(old[same + old_start : same + old_end])
            yield start, start + len(removed), "".join(new[same + new_start : same + new_end])
