"""Three-way merging of changes that were made to the same text."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from msgspec import structs

from air_lsp.patch.changeset import ChangeSet, FileChange, Files
from air_lsp.patch.line_diff import differences
from air_lsp.patch.positions import split_lines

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
    old, new = split_lines(base), split_lines(version)
    offsets = [0, *accumulate(map(len, old))]
    for removed, added in differences(old, new):
        yield offsets[removed.start], offsets[removed.stop], "".join(new[added.start : added.stop])
