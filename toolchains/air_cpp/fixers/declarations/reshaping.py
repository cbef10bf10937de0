"""Gives one head of a function the shape of another."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from air_cpp.fixers.declarations.blocks import CLASS_KEYS, is_literal
from air_cpp.fixers.declarations.members import changes_its_object, was_changed
from air_cpp.fixers.declarations.parameters import aligned, for_callers
from air_cpp.fixers.declarations.signatures import Parameter, Signature, Words
from air_cpp.fixers.declarations.source import one
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FOLLOWS, FORCED, Basis, guess, weakest


def reconcile(authority: Sequence[Signature], dependent: Sequence[Signature], scene: Scene) -> list[Repair]:
    """Each side is the heads of one function. The authority leads unless the evidence says otherwise."""
    first, second = authority[0], dependent[0]
    first_changed, second_changed = was_changed(first, scene), was_changed(second, scene)
    writes = any(changes_its_object(function, scene) for function in (*authority, *dependent))
    either = guess(f"nothing shows which form of {first.name} is meant", "elimination")

    def forward(basis: Basis) -> list[Repair]:
        repair = reshape(dependent, first, f"Match {second.label} to {_role(first, second)}", basis)
        repair = repair._replace(basis=weakest([for_callers(first, second, scene), repair.basis]))
        # The literal that a new parameter has as its default is, as a rule, what the parameter replaces.
        return [*_with_defaults_replaced(repair, second, first, scene), repair]

    def backward(basis: Basis) -> list[Repair]:
        repair = reshape(authority, second, f"Match {first.label} to {_role(second, first)}", basis)
        return [repair._replace(basis=weakest([for_callers(second, first, scene), repair.basis]))]

    if first_changed and not second_changed:
        restored = guess(f"it takes back your change to {first.label}")
        return forward(FOLLOWS) + (backward(restored) if _only_lacks(first, second) else [])
    if second_changed and not first_changed:
        # A body that compiles with its old `const` has lost nothing but the word.
        is_lost = _only_lacks(second, first, "const") and not writes
        return (forward(FORCED) if is_lost else []) + backward(FOLLOWS)
    # Whichever way a `const` or a `const&` is settled, the function does the same.
    basis = FORCED if _are_alike(first, second) else either
    if _only_lacks(first, second) and not writes:
        return backward(basis) + forward(basis)
    if _only_lacks(second, first):
        if writes and first.is_const != second.is_const:
            return backward(basis) + forward(basis)
    elif len(second.parameters) > len(first.parameters) and second.owner == first.owner:
        return backward(basis) + forward(basis)
    return forward(basis) + backward(basis)


def reshape(targets: Sequence[Signature], model: Signature, title: str, basis: Basis) -> Repair:
    edits = [edit for target in targets for edit in _edits(target, model)]
    added = [
        wanted.name or " ".join(wanted.type)
        for target in targets
        if target.body
        for wanted, own in zip(model.parameters, aligned(target, model), strict=True)
        if own is None and wanted.name not in target.source.words(target.body)
    ]
    return Repair(title, edits, guess(f"the new parameter '{added[0]}' is not used yet") if added else basis)


def closeness(first: Signature, other: Signature) -> float:
    def words(function: Signature) -> list[str]:
        return [word for p in function.parameters for word in (*p.type, p.name, ",")]

    same_count = len(first.parameters) == len(other.parameters)
    return (
        SequenceMatcher(None, words(first), words(other)).ratio()
        + same_count
        + (first.is_const == other.is_const) / 9
    )


def _with_defaults_replaced(
    repair: Repair, target: Signature, model: Signature, scene: Scene
) -> Iterator[Repair]:
    for wanted, own in zip(model.parameters, aligned(target, model), strict=True):
        default = model.source.text(wanted.default[1:])
        if own is None and wanted.name and is_literal(default) and default not in ("0", "1"):
            uses = [
                target.source.replace(one(at), wanted.name) for at in target.source.find(default, target.body)
            ]
            if uses:
                title = f"{repair.title}, using {wanted.name} for {default}"
                basis = guess(f"{default} may not be what {wanted.name} replaces", "elimination")
                yield Repair(
                    title, [*repair.edits, *uses], weakest([for_callers(model, target, scene), basis])
                )


def _role(model: Signature, target: Signature) -> str:
    if model.owner != target.owner:
        return model.label
    return "its definition" if model.is_definition else "its declaration"


def _only_lacks(poorer: Signature, richer: Signature, *only: str) -> bool:
    """Whether all that differs is a `const`, a `&` or a `noexcept` that the first lacks, or `only` these."""

    def words(f: Signature) -> list[str]:
        marks = f.source.words((*f.mark("const"), *f.mark("noexcept")))
        return [*f.return_type, "(", *(word for type_ in f.types for word in (*type_, ",")), *marks]

    if _differ_by_instantiation(poorer, richer):
        return richer.is_const
    few, many = words(poorer), words(richer)
    slips = only or ("const", "&", "noexcept")
    return len(few) < len(many) and [w for w in few if w not in slips] == [w for w in many if w not in slips]


def _are_alike(first: Signature, second: Signature) -> bool:
    def plain(type_: Words) -> list[str]:
        is_value = type_[:1] == ("const",) and type_[-1] == "&" and "*" not in type_
        return [word for word in type_[: -1 if is_value else None] if word != "const"]

    ours, theirs = ([*map(plain, (f.return_type, *f.types))] for f in (first, second))
    return ours == theirs or _differ_by_instantiation(first, second)


def _differ_by_instantiation(first: Signature, second: Signature) -> bool:
    """An override spells a template's types in its own terms, so a difference in `const` explains all."""
    is_templated = first.owner != second.owner and (first.is_in_template or second.is_in_template)
    return is_templated and first.is_const != second.is_const and len(first.types) == len(second.types)


def _edits(target: Signature, model: Signature) -> Iterator[Edit]:
    source = target.source
    is_comparable = not _differ_by_instantiation(target, model)
    if is_comparable and target.return_type != model.return_type and target.returns and model.returns:
        yield _retyped(target, target.returns, _return_text(target, model))
    if is_comparable and target.types != model.types:
        yield from _parameter_edits(target, model)
    missing = ""
    for word in ("const", "&", "&&", "noexcept"):
        own, wanted = target.mark(word), model.mark(word)
        if own and not wanted and (word != "noexcept" or target.owner == model.owner):
            yield Edit(source.path, source.tokens[own[0] - 1].end, source.tokens[own[-1]].end, "")
        elif wanted and not own:
            missing += f" {model.source.text(wanted)}"
        elif wanted and source.words(own) != model.source.words(wanted):
            yield source.replace(own, model.source.text(wanted))
    if missing:
        yield source.after(target.close + target.is_const, missing)


def _return_text(target: Signature, model: Signature) -> str:
    """Outside its class, a return type needs the class's name if it is nested."""
    source, text = model.source, model.source.text(model.returns)
    if not (target.qualifiers and model.is_in_class):
        return text
    brace = source.parent[model.start]
    members = source.level(brace + 1, source.partner.get(brace, brace))
    nested = {source[at + 1] for at in members if source[at] in (*CLASS_KEYS, "enum", "using")}
    for at in reversed(model.returns):
        if source[at] in nested and source[at - 1] != "::":
            cut = len(source.text(range(model.returns.start, at + 1))) - len(source[at])
            text = text[:cut] + target.source.text(target.qualifiers) + text[cut:]
    return text


def _retyped(target: Signature, span: range, text: str) -> Edit:
    """Keeps a space before the name, on whichever side of a `*` or `&` it was."""
    tokens = target.source.tokens
    if tokens[span[-1]].end == tokens[span.stop].start and text[-1] not in "*&":
        text += " "
    return target.source.replace(span, text)


def _parameter_edits(target: Signature, model: Signature) -> Iterator[Edit]:
    source = target.source
    pairs = list(zip(model.parameters, aligned(target, model), strict=True))
    if [own for _, own in pairs] == target.parameters:
        for wanted, own in pairs:
            if own and own.type != wanted.type:
                yield source.replace(own.span, _spelled(wanted, own.name))
        return
    texts = []
    for wanted, own in pairs:
        if own is None:
            keeps_default = target.is_in_class and model.is_in_class
            texts.append(
                model.source.text(
                    range(wanted.span.start, wanted.default.stop) if keeps_default else wanted.span
                )
            )
        else:
            text = source.text(own.span) if own.type == wanted.type else _spelled(wanted, own.name)
            texts.append(f"{text} {source.text(own.default)}".rstrip())
    inside = source.tokens[target.named.stop].end, source.tokens[target.close].start
    yield Edit(source.path, *inside, ", ".join(texts))


def _spelled(parameter: Parameter, name: str) -> str:
    source, span, at = parameter.source, parameter.span, parameter.name_at
    if at is None:
        return f"{source.text(span)} {name}".rstrip()
    head = source.text(range(span.start, at + 1)).removesuffix(parameter.name)
    return (head + name).rstrip() + source.text(range(at + 1, span.stop))
