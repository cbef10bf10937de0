"""New code that may build only because it does less, or hides what the compiler objected to."""

import re
from collections import Counter
from collections.abc import Iterator

from air_cpp.integrity.comparison import Comparison
from air_cpp.integrity.effects import acts, does_nothing, operands
from air_cpp.integrity.expressions import bare, declaration, excerpt, split, value_of
from air_cpp.integrity.findings import suspicion
from air_cpp.integrity.statements import Function, Statement, parameter_name
from air_lsp.api import Finding

_STANDARD_TYPE = re.compile(r"u?int(_least|_fast)?(8|16|32|64|ptr|max)_t|s?size_t|ptrdiff_t")


def inspect_shortcuts(comparison: Comparison) -> Iterator[Finding]:
    for old, new in comparison.edited:
        yield from _dropped_operand(old, new, comparison)
        yield from _forced(old.words, new)
    for new in comparison.statements.added:
        yield from _forced((), new)
    for function in comparison.functions.added:
        is_special = function.name.lstrip("~") == function.owner and not function.parameters
        if does_nothing(function) and not is_special:
            yield suspicion(function.head, f"the new definition of `{function.name}` does nothing")
    for old_function, new_function in comparison.functions.pairs.items():
        yield from _unused_parameters(old_function, new_function)
    yield from _newly_conditional(comparison)


def _dropped_operand(old: Statement, new: Statement, comparison: Comparison) -> Iterator[Finding]:
    if not old.function and old.words[0] != "#define" and "=" not in old.words:
        return
    before, after = Counter(operands(old.words)), Counter(operands(new.words))
    nearby = {word for statement in comparison.added_beside(old) for word in statement.words}
    if old.function and (function := comparison.functions.pairs.get(old.function)):
        # What a missing semicolon had joined to this statement is still in the function.
        kept = Counter(word for statement in function.body for word in statement.words)
        had = Counter(word for statement in old.function.body for word in statement.words)
        nearby |= {word for word in before if kept[word] >= had[word]}
    lost = [
        name
        for name in (before - after).elements()
        if name not in nearby and new.words.count(name) < old.words.count(name)
    ]
    if len(lost) > (after - before).total():
        yield suspicion(new, f"`{lost[0]}` is dropped from {excerpt(old.words)}")
    elif (
        not lost
        and _values(new) < _values(old)
        and not nearby & set(old.words) - set(new.words)
        and before >= after
        and len(bare(new.words)) < len(bare(old.words))
    ):
        yield suspicion(new, f"a value is dropped from {excerpt(old.words)}")


def _values(statement: Statement) -> int:
    return sum(value_of(word) not in (None, "0") for word in bare(statement.words))


def _forced(old: tuple[str, ...], new: Statement) -> Iterator[Finding]:
    words = new.words
    for cast in ("const_cast", "reinterpret_cast"):
        if words.count(cast) > old.count(cast):
            yield suspicion(new, f"a new `{cast}` overrides the type system")
    if words[0] in ("if", "while") and old and _is_constant(words) and not _is_constant(old):
        yield suspicion(new, f"the condition of {excerpt(words)} is now constant")
    declared = declaration(words) if words[0] in ("typedef", "using") and not old else None
    if (
        declared
        and _STANDARD_TYPE.fullmatch(declared[1])
        and declared[1] not in ("", *words[:-1][2:])
        and words[-2] != "::"
    ):
        yield suspicion(new, f"`{declared[1]}` is defined here instead of being included")


def _is_constant(control: tuple[str, ...]) -> bool:
    terms = (term for part in split(control[2:-1], "||") for term in split(part, "&&"))
    return any(term in (("true",), ("false",), ("0",), ("1",)) for term in terms)


def _unused_parameters(old: Function, new: Function) -> Iterator[Finding]:
    if (
        new.is_macro
        or len(new.parameters) <= len(old.parameters)
        or old.head.words.count("(") != old.head.words.count(")")
    ):
        return
    used = {word for s in new.body if s.words[:3] != ("(", "void", ")") for word in s.words}
    used |= {*new.after_parameters, *old.head.words}
    unused = [
        words for words in new.parameters if words not in old.parameters and parameter_name(words) not in used
    ]
    if unused:
        yield suspicion(new.head, f"the new parameter {excerpt(unused[-1])} of `{new.name}` is not used")


def _newly_conditional(comparison: Comparison) -> Iterator[Finding]:
    """One finding for each new `#if`, at the first thing that it holds."""
    seen = {"", "1"}
    for old, new in comparison.statements.pairs.items():
        fresh = set(new.conditions) - set(old.conditions) - seen
        if fresh and set(old.conditions) - {"", "1"} <= set(new.conditions) and acts(old):
            seen |= fresh
            yield suspicion(new, f"{excerpt(new.words)} is now compiled only under a condition")
