"""Carries a move to another namespace through to the definition and the uses."""

from dataclasses import replace

from air_cpp.fixers.editing import Edit
from air_cpp.fixers.names.history import Change, moves_of
from air_cpp.fixers.names.inclusion import Inclusion
from air_cpp.fixers.names.lookup import is_found, shortest_qualifier, spelt
from air_cpp.fixers.names.outline import Declaration, Names
from air_cpp.fixers.names.qualifier import requalified
from air_cpp.fixers.names.remedy import Include, Remedy
from air_cpp.fixers.names.source import Source
from air_cpp.fixers.scene import Scene
from air_cpp.fixers.unfinished.comments import closing_comment
from air_cpp.fixers.unfinished.entity import Entity
from air_cpp.fixers.unfinished.mention import names_at_fault
from air_lsp.api import FOLLOWS, Diagnostic, one_of


def unfinished_move(error: Diagnostic, scene: Scene) -> list[Remedy]:
    if not scene.recent:
        return []
    for name in dict.fromkeys(names_at_fault(error, scene)):
        changes = {change.new.scope: change for change in moves_of(name, scene)}
        remedies = [_carry(change, error, scene) for change in changes.values()]
        if remedies := [remedy for remedy in remedies if remedy.edits or remedy.includes]:
            return [
                replace(remedy, basis=one_of(remedies, f"'{name}' is now in several scopes", FOLLOWS))
                for remedy in remedies
            ]
    return []


def _carry(change: Change, error: Diagnostic, scene: Scene) -> Remedy:
    old, new, home = change
    inclusion = scene.shared(Inclusion)
    edits: list[Edit] = []
    includes = []
    for source, index in Entity(replace(new, scope=old.scope), home, False, scene).uses():
        if source.path == home.path and new.first <= index <= new.last:
            continue
        block = _block_that_follows(source, index, change, scene)
        declaration = next(
            (d for d in source.declaring(old.name) if d.index == index and d.kind != "using"), None
        )
        if block:
            edits += block
        elif source.word(index - 1) == "~" or source.qualifier(index)[-1:] == (old.name,):
            continue
        elif declaration and source.is_bare(index) and not _can_qualify(declaration, new.scope):
            edits += _rehoused(source, declaration, new.scope)
        elif declaration and source.is_bare(index):
            edits.append(requalified(source, index, new.scope[len(declaration.scope) :]))
        elif not is_found(new, source, index) and not (
            source.is_bare(index) and _is_brought_in(source, index)
        ):
            is_full = source.qualifier(index) == old.scope and old.scope
            edits.append(
                requalified(
                    source, index, new.scope if is_full else shortest_qualifier(new.scope, source, index)
                )
            )
        if home.path not in inclusion.reached(source.path) and (
            header := inclusion.spell(home.path, source.path, error)
        ):
            includes.append(Include(source.path, header, index))
    title = f"Finish moving '{old.name}' to {spelt(new.scope) or 'the global namespace'}"
    return Remedy(title, tuple(edits), tuple(includes), basis=FOLLOWS)


def _block_that_follows(source: Source, index: int, change: Change, scene: Scene) -> list[Edit]:
    """Renames the namespace around this token, if all that it defines has moved."""
    old, new, _ = change
    blocks = [d for d in source.declarations if d.kind == "namespace" and d.first < index < d.last]
    block = next((d for d in blocks if (*d.scope, d.name) == old.scope), None)
    if not block or new.scope[: len(block.scope)] != block.scope or len(new.scope) != len(old.scope):
        return []
    inside = [d for d in source.declarations if block.index < d.index < block.last and not d.within.anonymous]
    public = [d for d in inside if d.kind == "function" and "static" not in source.words[d.first : d.index]]
    owners = {(*d.scope, d.name)[len(old.scope)] for d in public}
    if not owners or not all(any(m.new.scope == new.scope for m in moves_of(name, scene)) for name in owners):
        return []
    return [source.replacing(block.index, new.scope[-1]), *closing_comment(source, block, new.scope[-1])]


def _can_qualify(declaration: Declaration, scope: Names) -> bool:
    return declaration.kind != "forward" and scope[: len(declaration.scope)] == declaration.scope


def _is_brought_in(source: Source, index: int) -> bool:
    return any(d.kind == "using" and d.index < index for d in source.declaring(source.words[index]))


def _rehoused(source: Source, declaration: Declaration, scope: Names) -> list[Edit]:
    """Leaves the namespaces that the declaration is no longer in, enters its own, and comes back."""
    shared = max(length for length in range(len(scope) + 1) if declaration.scope[:length] == scope[:length])
    left, entered = declaration.scope[shared:], scope[shared:]
    blocks = [
        d for d in source.declarations if d.kind == "namespace" and d.first < declaration.index < d.last
    ]
    nested: dict[int, list[str]] = {}
    for block in blocks[shared:]:
        nested.setdefault(block.last, []).append(block.name)
    around = [spelt(tuple(names)) for names in nested.values()] if left else []
    if declaration.last >= len(source.tokens):
        return []
    start, end = source.tokens[declaration.first].start, source.tokens[declaration.last].end
    before = _closing(around) + ("\n" if around else "") + _opening(list(entered))
    after = _closing(list(entered)) + ("\n" if around else "") + _opening(around)
    return [
        Edit(source.path, start, start, before),
        Edit(source.path, end, end, "\n" + after.removesuffix("\n")),
    ]


def _opening(namespaces: list[str]) -> str:
    return "".join(f"namespace {name} {{\n" for name in namespaces)


def _closing(namespaces: list[str]) -> str:
    return "".join(f"}}  // namespace {name}\n" for name in reversed(namespaces))
