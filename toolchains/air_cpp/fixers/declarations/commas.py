"""A `,` that is missing from a list, or left over in one."""

import re
from collections.abc import Sequence

from air_cpp.fixers.declarations.blocks import (
    CONTROLS,
    PRIMITIVES,
    block_kind,
    ends_operand,
    is_literal,
    is_name,
)
from air_cpp.fixers.declarations.places import offer_for_all, place_of
from air_cpp.fixers.declarations.signatures import signature_around
from air_cpp.fixers.declarations.source import Source, one
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Basis, Candidate, Diagnostic, guess

_SYMPTOM = re.compile(r"expected |missing ','|two or more data types")
_MACRO_ARITY = re.compile(r'macro "\w+" requires \d+ arguments|too few arguments provided to function-like')
_TYPE_WORDS = PRIMITIVES | {"const", "volatile", "struct", "enum", "return"}


def mend_comma(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    is_macro_call = _MACRO_ARITY.match(error.message)
    place = place_of(error, scene) if is_macro_call or _SYMPTOM.match(error.message) else None
    if not place or place.source.unmatched:
        return None
    source, at = place
    if is_macro_call:
        suspects = list(source.level(source.partner.get(at, at) + 1, at))
    else:
        suspects = [at, at + 1] if source[at] in (")", "}") else [at]
        for index in (at - 1, at):
            if _is_spare(source, index):
                basis = FORCED if _ends_initialisers(source, index) else guess("an argument may be missing")
                return Repair("Remove the extra ','", [source.remove(one(index))], basis)
    for index in suspects:
        if _lacks_comma(source, index):
            title = f"Add the missing ',' before {source[index]}"
            return Repair(title, [source.after(index - 1, ",")], _basis(source, index))
    return None


def _basis(source: Source, at: int) -> Basis:
    """Between two values, it may be an operator that is missing."""
    outer = source.parent[at]
    if source[outer] == "(":
        function = signature_around(source, at)
        is_forced = function is not None and function.named.stop == outer
    else:
        is_forced = source[outer] != "{" or block_kind(source, outer) != "list" or source.starts_line(at)
    return FORCED if is_forced else guess("an operator may be missing, rather than a comma", "tests")


def _is_spare(source: Source, at: int) -> bool:
    return source[at] == "," and (source[at + 1] in (")", ",") or _ends_initialisers(source, at))


def _ends_initialisers(source: Source, at: int) -> bool:
    return source[at + 1] == "{" and _in_initialisers(source, at)


def _in_initialisers(source: Source, at: int) -> bool:
    previous = source.partner.get(at - 1, at) if source[at - 1] in (")", "}") else at
    if previous == at or source[previous - 2] not in (":", ","):
        return False
    words = source.words(source.level(source.statement_start(previous), previous))
    return ":" in words and "(" in words[: words.index(":")] and "?" not in words


def _lacks_comma(source: Source, at: int) -> bool:
    previous, word = source[at - 1], source[at]
    if not (ends_operand(previous) or previous == "}") or previous in _TYPE_WORDS:
        return False
    if not (is_name(word) or is_literal(word) or (word, previous) == ("{", "}")):
        return False
    outer = source.parent[at]
    if source[outer] == "(":
        return source[outer - 1] not in CONTROLS
    if source[outer] == "{" and block_kind(source, outer) in ("enum", "list"):
        return True
    return source[at + 1] in ("(", "{") and _in_initialisers(source, at)
