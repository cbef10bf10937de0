"""Whether code does anything."""

import re

from air_cpp.integrity.expressions import (
    ACTIONS,
    CONTROLS,
    bare,
    calls,
    declaration,
    is_assignment,
    is_name,
    is_type,
    value_of,
)
from air_cpp.integrity.statements import Function, Statement
from air_cpp.integrity.tokens import Words

# Standard observers and conversions, whose absence changes nothing but the type of an expression.
_CONVERSIONS = frozenset(
    {"move", "forward", "get", "c_str", "data", "str", "string", "string_view", "ref", "cref"}
)
_OBSERVERS = frozenset(
    {"size", "length", "empty", "begin", "end", "front", "back", "strlen", "min", "max", "abs"}
)
_SCOPE_GUARD = re.compile(r"(?i)lock|guard|scope")
_PLAIN_CLASSES = frozenset({"string", "string_view", "vector", "array", "map", "set", "pair", "optional"})


def acts(statement: Statement) -> bool:
    """Whether the program surely does less without it. A local variable never counts: see `may_act`."""
    words = statement.words
    if not statement.function or words[0] in CONTROLS or statement.guarded or words[0] == "using":
        return False
    if declared := declaration(words):
        type_, _, rest = declared
        return bool(rest) and "*" not in type_ and "&" not in type_ and bool(_SCOPE_GUARD.search(type_[-1]))
    if words[0] in ACTIONS:
        return words != ("return",) or bool(statement.guards)
    return any(is_assignment(word) or word in ("<<", ">") for word in bare(words)) or bool(
        effectful_calls(words)
    )


def may_act(statement: Statement) -> bool:
    """Whether it runs a function or a constructor that this gate cannot see into."""
    declared = declaration(statement.words)
    if not declared:
        return statement.words[0][0] != "#" and bool(statement.function and calls(statement.words))
    type_, _, rest = declared
    if rest[:1] == ("(",) and not statement.function:
        return False
    is_class = is_name(type_[-1]) and not is_type(type_[-1]) and type_[-1] not in _PLAIN_CLASSES
    constructs = is_class and rest[:1] in (("(",), ("{",)) and any(map(is_name, rest))
    return constructs or bool(effectful_calls(rest)) or "++" in rest or "--" in rest


def does_nothing(function: Function) -> bool:
    """Its body is empty, or only returns a constant or gives up."""
    return ":" not in function.after_parameters and all(map(_is_filler, function.body))


def effectful_calls(words: Words) -> list[str]:
    return [name for name in calls(words) if name not in _CONVERSIONS and name not in _OBSERVERS]


def operands(words: Words) -> list[str]:
    """The names that an expression uses, without the type and name that a declaration introduces."""
    declared = declaration(words[2:] if words[0] in ("for", "catch") else words)
    used = declared[2] if declared else bare(words)
    return [word for word in used if is_name(word) and not is_type(word) and word not in _CONVERSIONS]


def _is_filler(statement: Statement) -> bool:
    words = bare(statement.words) or statement.words
    if words[0] == "return":
        return not operands(words) and "this" not in words and sum(value_of(w) is not None for w in words) < 2
    return words[0] in ("throw", "abort") or not (acts(statement) or may_act(statement) or statement.guarded)
