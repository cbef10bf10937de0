"""Finds the other declarations of a function, and what a class holds, across the project."""

from collections.abc import Iterator

from air_cpp.fixers.declarations.blocks import (
    ASSIGNMENTS,
    block_kind,
    block_name,
    enclosing_class,
    head_of,
    is_name,
)
from air_cpp.fixers.declarations.places import Place, earlier_source, source_of
from air_cpp.fixers.declarations.signatures import Signature, signatures_named
from air_cpp.fixers.scene import Scene

_MUTATORS = frozenset(
    {"push_back", "emplace_back", "pop_back", "insert", "emplace", "erase", "clear", "reset"}
)


def functions_named(name: str, owner: str, scene: Scene) -> list[Signature]:
    """All that are directly in the class or namespace of this name."""
    word = name.lstrip("~") if is_name(name.lstrip("~")) else "operator"
    spellings = (word,) if word == "operator" else (f"{word}(", f"{word} (")
    paths = [p for p in scene.mentioning(word) if owner in scene.text(p)]
    paths = [p for p in paths if any(spelling in scene.text(p) for spelling in spellings)]
    return [f for path in paths for f in signatures_named(source_of(path, scene), name) if f.owner == owner]


def redeclarations(function: Signature, scene: Scene) -> list[Signature]:
    """The function itself, and its declaration or definition."""
    if function.is_in_class and function.is_definition:
        return [function]
    namesakes = functions_named(function.name, function.owner, scene)
    others = [f for f in namesakes if f != function and not (f.is_in_class and function.is_in_class)]
    return [function, *(other for other in others if is_same(function, other))]


def is_same(one: Signature, other: Signature) -> bool:
    return (one.types, one.is_const) == (other.types, other.is_const)


def undefined_among(functions: list[Signature]) -> list[Signature]:
    definitions = [function for function in functions if function.is_definition]
    return [f for f in functions if not f.is_pure and not any(is_same(f, other) for other in definitions)]


def earlier_forms(function: Signature, scene: Scene) -> list[Signature]:
    """It and its overloads, before the user's recent change."""
    earlier = earlier_source(function.source.path, scene)
    return [
        old
        for old in (signatures_named(earlier, function.name) if earlier else ())
        if (old.owner, old.is_definition) == (function.owner, function.is_definition)
    ]


def was_changed(function: Signature, scene: Scene) -> bool:
    """Whether it had another shape before the user's recent change."""
    shapes = [old.shape for old in earlier_forms(function, scene)]
    return bool(shapes) and function.shape not in shapes


def classes_named(name: str, scene: Scene) -> Iterator[Place]:
    """Their opening braces."""
    for path in scene.mentioning(name) if name else ():
        lines = [line for line in scene.text(path).split("\n") if name in line]
        if any("class " in line or "struct " in line for line in lines):
            source = source_of(path, scene)
            for at in source.find(name):
                if source[at + 1] in ("{", ":", "final"):
                    brace = next((i for i in source.level(at) if source[i] in ("{", ";")), at)
                    is_class = source[brace] == "{" and block_kind(source, brace) == "class"
                    if is_class and block_name(source, brace) == name:
                        yield Place(source, brace)


def ancestors_of(name: str, scene: Scene) -> list[str]:
    """The nearest first."""
    found = [name]
    for derived in found:
        for source, brace in classes_named(derived, scene):
            words = source.words([*head_of(source, brace), brace])
            bases = range(words.index(":"), len(words) - 1) if ":" in words else ()
            found += [
                words[n]
                for n in bases
                if is_name(words[n]) and words[n + 1] in ",<{" and words[n] not in found
            ]
    return found[1:]


def overriders(function: Signature, scene: Scene) -> list[Signature]:
    """Every declaration and definition that must keep one shape with a virtual function."""
    family = redeclarations(function, scene)
    if not any("virtual" in f.prefix or f.mark("override") or f.mark("final") for f in family):
        return family
    alike = [
        other
        for path in scene.mentioning(function.name)
        for other in signatures_named(source_of(path, scene), function.name)
        if is_same(function, other)
    ]
    lines = {owner: {owner, *ancestors_of(owner, scene)} for owner in {other.owner for other in alike}}
    roots = lines.get(function.owner, set()) & set(lines)
    return [other for other in alike if lines[other.owner] & roots]


def field_named(name: str, owner: str, scene: Scene) -> Place | None:
    for source, brace in classes_named(owner, scene):
        for at in source.find(name, range(brace, source.partner.get(brace, brace))):
            is_declared = source[at + 1] in (";", "=", "{", "[") or source[at + 1].isupper()
            if is_declared and enclosing_class(source, at) == brace and source[at - 1] != "=":
                return Place(source, at)
    return None


def changes_its_object(function: Signature, scene: Scene) -> bool:
    """Whether its body plainly writes to a field."""
    source = function.source
    for at in function.body:
        after = source.partner.get(at + 1, at) + 1 if source[at + 1] == "[" else at + 1
        is_written = source[after] in (*ASSIGNMENTS, "++", "--") or source[at - 1] in ("++", "--")
        is_written |= source[after] == "." and source[after + 1] in _MUTATORS
        is_written &= source[at - 1] not in ("*", ".")
        field = field_named(source[at], function.owner, scene) if is_written and is_name(source[at]) else None
        if field and field.source[field.source.statement_start(field.at)] not in ("mutable", "static"):
            return True
    return False
