"""What the user's recent changes did to the declarations of a name."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from air_cpp.filekinds import is_code
from air_cpp.fixers.names.lookup import Declared, using_directives, words_in
from air_cpp.fixers.names.outline import Declaration
from air_cpp.fixers.names.source import Source, read_source
from air_cpp.fixers.scene import Scene
from air_lsp.api import ChangeSet


class Change(NamedTuple):
    """One declaration, before and after it was renamed or moved."""

    old: Declaration
    new: Declaration
    # As the user left it.
    source: Source


def renames_of(name: str, scene: Scene) -> list[Change]:
    """Those from this name, and those to it."""
    return [
        change
        for before, after in _versions(name, scene.recent)
        for change in renames_between(before, after)
        if name in (change.old.name, change.new.name)
    ]


def moves_of(name: str, scene: Scene) -> list[Change]:
    versions = list(_versions(name, scene.recent))
    gone = [d for before, after in versions for d in _only_in(before, after) if d.name == name]
    come = [
        Declared(after, d) for before, after in versions for d in _only_in(after, before) if d.name == name
    ]
    return [
        Change(old, new, source)
        for old in gone
        for source, new in come
        if old.kind == new.kind != "namespace" and old.scope != new.scope
        if "class" not in (old.within.kind, new.within.kind) or old.kind in ("type", "enumerator")
    ]


def was_declared(name: str, recent: ChangeSet) -> bool:
    """Whether the user has just taken a declaration of it away."""
    return any(d.name == name for before, after in _versions(name, recent) for d in _only_in(before, after))


def newcomers(before: Source, after: Source) -> list[Declaration]:
    """The new declarations that took no old one's place."""
    renamed = {change.new.index for change in renames_between(before, after)}
    return [declaration for declaration in _only_in(after, before) if declaration.index not in renamed]


def lost_using(source: Source, name: str, scene: Scene) -> bool:
    for change in scene.recent:
        if change.path == source.path and change.before:
            before = read_source(change.path, change.before)
            if len(using_directives(before)) > len(using_directives(source)):
                return True
            return any(declaration.kind == "using" for declaration in before.declaring(name))
    return False


def _versions(name: str, recent: ChangeSet) -> Iterator[tuple[Source, Source]]:
    for change in recent:
        texts = change.before or "", change.after or ""
        if is_code(change.path) and any(name in text and name in words_in(text) for text in texts):
            yield read_source(change.path, texts[0]), read_source(change.path, texts[1])


def _only_in(one: Source, other: Source) -> list[Declaration]:
    known = {(d.name, d.scope, d.kind) for d in other.declarations}
    return [d for d in one.declarations if (d.name, d.scope, d.kind) not in known and d.kind != "using"]


@lru_cache(maxsize=64)
def renames_between(before: Source, after: Source) -> list[Change]:
    olds, news = ({d.index: d for d in _only_in(*pair)} for pair in ((before, after), (after, before)))
    changes = []
    for old_index, new_index in _replaced_tokens(before, after):
        old, new = olds.get(old_index), news.get(new_index)
        if not old and not new:
            old, new = _local_at(before, old_index), _local_at(after, new_index)
        if old and new and old.kind == new.kind and old.scope[:-1] == new.scope[:-1]:
            changes.append(Change(old, new, after))
    return changes


def _local_at(source: Source, index: int) -> Declaration | None:
    scope = source.scopes[index]
    if scope.kind != "function" or not source.looks_declared(index):
        return None
    return Declaration(source.words[index], scope.names, "local", index, index, index, scope)


def _replaced_tokens(before: Source, after: Source) -> Iterator[tuple[int, int]]:
    """Pairs of different words that stand in the same place. Lines are compared first, for speed."""
    lines = [_lines(before), _lines(after)]
    spelt = [
        [tuple(s.words[at] for at in line) for line in ls]
        for s, ls in zip((before, after), lines, strict=True)
    ]
    for tag, start, end, new_start, new_end in SequenceMatcher(None, spelt[0], spelt[1]).get_opcodes():
        if tag != "replace":
            continue
        old = [at for line in lines[0][start:end] for at in line]
        new = [at for line in lines[1][new_start:new_end] for at in line]
        words = [before.words[at] for at in old], [after.words[at] for at in new]
        matcher = SequenceMatcher(None, *words, autojunk=len(old) > 2000)
        for kind, first, last, new_first, new_last in matcher.get_opcodes():
            # A name stands last in what is changed with it, such as its type.
            if kind == "replace":
                pairs = zip(reversed(old[first:last]), reversed(new[new_first:new_last]), strict=False)
                yield from ((a, b) for a, b in pairs if before.words[a] != after.words[b])


def _lines(source: Source) -> list[list[int]]:
    lines: dict[int, list[int]] = {}
    for index in range(len(source.tokens)):
        lines.setdefault(source.line_of(index), []).append(index)
    return list(lines.values())
