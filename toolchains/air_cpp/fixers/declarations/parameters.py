"""Which parameter of one head is which of another, and whether calls that still compile still mean it."""

from air_cpp.fixers.declarations.blocks import is_name
from air_cpp.fixers.declarations.members import earlier_forms, was_changed
from air_cpp.fixers.declarations.places import earlier_source, source_of
from air_cpp.fixers.declarations.signatures import Parameter, Signature, signatures_named
from air_cpp.fixers.declarations.source import Source
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Basis, guess


def aligned(target: Signature, model: Signature) -> list[Parameter | None]:
    """For each of the model's parameters, the target's own: by name, then by type, then by position."""
    own = {
        n: p
        for n, w in enumerate(model.parameters)
        for p in target.parameters
        if is_name(w.name) and p.name == w.name
    }
    for needs_type in (True, False):
        for n, wanted in enumerate(model.parameters):
            free = [p for p in target.parameters if p not in own.values()]
            if needs_type and len(target.parameters) != len(model.parameters):
                free = [p for p in free if p.type == wanted.type]
            if n not in own and free:
                own[n] = free[0]
    return [own.get(n) for n in range(len(model.parameters))]


def for_callers(model: Signature, target: Signature, scene: Scene) -> Basis:
    """Of giving the target the model's parameters. An argument may convert to a parameter that is not its."""
    if (model.return_type == ("bool",)) != (target.return_type == ("bool",)):
        return guess(f"what {model.name} returns may mean something else as a bool")
    olds = earlier_forms(model, scene) if was_changed(model, scene) else []
    is_replaced = len(olds) == 1 and any(
        old.name and new.name and old.name != new.name and old.type != new.type
        for old, new in zip(olds[0].parameters, model.parameters, strict=False)
    )
    if not (is_replaced or any(_are_reordered(old, model) for old in (target, *olds[: len(olds) == 1]))):
        return FORCED
    for path in scene.mentioning(model.name):
        source = source_of(path, scene)
        if _calls(source, model.name) & _calls(earlier_source(path, scene) or source, model.name):
            return guess(f"the parameters of {model.name} have changed, and a call in {path} has not")
    # The body may still take a replaced parameter for the old one.
    is_misread = is_replaced and not _are_reordered(target, model)
    return guess(f"a parameter of {model.name} may have another meaning now") if is_misread else FORCED


def _are_reordered(old: Signature, new: Signature) -> bool:
    is_moved = any(own and old.parameters.index(own) != n for n, own in enumerate(aligned(old, new)))
    return is_moved or (old.types != new.types and sorted(old.types) == sorted(new.types))


def _calls(source: Source, name: str) -> set[tuple[str, ...]]:
    """The arguments of each. A constructor's follow the name of a variable, or a template's `>`."""
    heads = {function.named.start for function in signatures_named(source, name)}
    openers = (
        next((index for index in (at + 1, at + 2) if source[index] in ("(", "{")), None)
        for at in source.find(name)
        if at not in heads and source[at - 1] not in ("class", "struct")
    )
    return {source.words(range(at, source.partner.get(at, at))) for at in openers if at is not None}
