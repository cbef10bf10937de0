"""Statements and functions: the units in which two versions of a program are compared."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from air_cpp.integrity.expressions import bare, bracketed, is_name, is_type, outermost, split
from air_cpp.integrity.tokens import Conditions, Words

_TEST_MACRO = re.compile(r"(\w+_)?(TEST(_[FP]|_CASE\w*)?|SCENARIO\w*)")


@dataclass(frozen=True, eq=False)
class Statement:
    """A statement without its semicolon, a directive, or what stands before a block: `if (x)`, `class C`."""

    path: str
    line: int
    words: Words
    function: Function | None
    # The `if`, `else`, loop and `try` statements that decide whether this one runs, outermost first.
    guards: tuple[Statement, ...]
    conditions: Conditions
    # The statements that this one guards.
    guarded: list[Statement] = field(default_factory=list, repr=False)


@dataclass(frozen=True, eq=False)
class Function:
    head: Statement
    # The class that its definition stands in.
    enclosing_class: str
    in_anonymous_namespace: bool
    # Only what can run.
    body: list[Statement] = field(default_factory=list, repr=False)

    @cached_property
    def name(self) -> str:
        """Unqualified. A function that a macro defines, such as a test, is named by the whole call."""
        words, index = self._plain, self._opening
        if self.is_macro:
            return f"{words[0]}({', '.join(map(''.join, split(bracketed(words, 1), ',')))})"
        first = words.index("operator") if "operator" in words[:index] else max(0, index - 1)
        return "".join(words[first - (words[first - 1 : first] == ("~",)) : index])

    @cached_property
    def owner(self) -> str:
        """The class or namespace that the definition names or stands in."""
        qualifier = re.search(
            rf"(\w+) (<[^()]*> )?:: (~ )?{re.escape(self.name.lstrip('~'))} ", " ".join(self.head.words)
        )
        return qualifier[1] if qualifier else self.enclosing_class

    @property
    def parameters(self) -> list[Words]:
        return [words for words in split(bracketed(self._plain, self._opening), ",") if words != ("void",)]

    @property
    def parameter_types(self) -> list[Words]:
        declared = (split(words, "=")[0] for words in self.parameters if words)
        return [words[:-1] if parameter_name(words) else words for words in declared]

    @property
    def after_parameters(self) -> Words:
        """Qualifiers and member initializers."""
        return self._plain[self._opening + len(bracketed(self._plain, self._opening)) + 2 :]

    @property
    def is_macro(self) -> bool:
        return self._opening == 1 and self._plain[0].isupper() and len(self._plain[0]) > 3

    @property
    def is_test(self) -> bool:
        return is_test_head(self._plain)

    @property
    def is_internal(self) -> bool:
        return self.in_anonymous_namespace or ("static" in self.head.words and not self.enclosing_class)

    @cached_property
    def _plain(self) -> Words:
        return bare(self.head.words)

    @cached_property
    def _opening(self) -> int:
        """The index of the parenthesis before the parameters."""
        words = self._plain
        openings = [index for index, word in outermost(words) if word == "(" and index]
        if "operator" in words:
            return next((index for index in openings if index > words.index("operator") + 1), len(words))
        named = [index for index in openings if is_name(words[index - 1])]
        # A macro may stand before the return type, or after a constructor's parameters.
        ordinary = [n for n in named if not words[n - 1].isupper() and ":" not in words[:n]]
        return (ordinary or named or openings or [len(words)])[0]


def is_test_head(words: Words) -> bool:
    return words[1:2] == ("(",) and _TEST_MACRO.fullmatch(words[0]) is not None


def parameter_name(parameter: Words) -> str | None:
    *type_, last = split(parameter, "=")[0] or ("",) if parameter else ("",)
    return last if is_name(last) and any(is_name(word) or is_type(word) for word in type_) else None
