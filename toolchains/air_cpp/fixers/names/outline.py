"""What a file declares and in which scopes, read from its tokens alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from air_cpp.fixers.names.tokens import TYPE_WORDS, Token, is_name

Kind = Literal[
    "namespace", "type", "forward", "enumerator", "function", "variable", "macro", "using", "local"
]
Names = tuple[str, ...]

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_CLASS_KEYS = ("class", "struct", "union", "enum")
_LABELS = ("public", "protected", "private", "signals", "slots")


@dataclass(frozen=True)
class Scope:
    names: Names = ()
    kind: Literal["namespace", "class", "function"] = "namespace"
    # The tokens that it spans.
    first: int = 0
    last: int = 0
    anonymous: bool = False


@dataclass(frozen=True)
class Declaration:
    name: str
    # With the qualifier of a definition such as `void Shape::draw() {}`.
    scope: Names
    kind: Kind
    # The token of its name, and those that start and end its statement.
    index: int
    first: int = 0
    last: int = 0
    within: Scope = Scope()
    has_body: bool = False
    # The bases of a class, or the enumeration of an enumerator.
    parents: Names = ()


class Outline:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.words = [token.text for token in tokens]
        self.declarations = [
            Declaration(token.text, (), "macro", index, index - 1, index)
            for index, token in enumerate(tokens)
            if index and self.words[index - 1] == "#define"
        ]
        top = Scope(last=len(tokens))
        self.scopes = [top] * len(tokens)
        self._code = [index for index, token in enumerate(tokens) if not token.directive]
        self._next = dict(zip([-1, *self._code], [*self._code, len(tokens)], strict=True))
        # Each bracket's other half.
        self.partners = self._pair_brackets()
        self._read_block(-1, len(tokens), top)

    def _pair_brackets(self) -> dict[int, int]:
        partners = {}
        opened: dict[str, list[int]] = {closer: [] for closer in _CLOSERS.values()}
        for index in self._code:
            word = self.words[index]
            if word in _CLOSERS:
                opened[_CLOSERS[word]].append(index)
            elif opened.get(word):
                partners[index] = opened[word].pop()
                partners[partners[index]] = index
        return partners

    def _read_block(self, opening: int, end: int, scope: Scope) -> None:
        self.scopes[opening + 1 : end] = [scope] * (end - opening - 1)
        # The statement so far, without what is inside any brackets.
        head: list[int] = []
        index = self._next[opening]
        while index < end:
            word = self.words[index]
            closing = max(self.partners.get(index, end if word == "{" else index), index)
            if word == ";":
                self._read_statement(head, index, scope)
                head = []
            elif (word == ":" and head and self.words[head[-1]] in _LABELS) or (
                word == "{" and self._read_body(head, index, min(closing, end), scope)
            ):
                head = []
            elif word == "<" and head and not {"=", "operator"} & {self.words[at] for at in head}:
                closing = self._closing_angle(index, end)
            else:
                head.append(index)
            index = self._next.get(closing, end)

    def _closing_angle(self, opening: int, end: int) -> int:
        depth, index = 0, opening
        while index < end and self.words[index] not in (";", "{"):
            depth += {"<": 1, ">": -1, ">>": -2}.get(self.words[index], 0)
            if depth <= 0:
                return index
            index = self._next[max(self.partners.get(index, index), index)]
        return opening

    def _read_body(self, head: list[int], opening: int, closing: int, scope: Scope) -> bool:
        """False if the statement goes on after these braces."""
        words = [self.words[index] for index in head]
        if "namespace" in words:
            self._read_namespace(head, opening, closing, scope)
        elif words[-2:-1] == ["extern"]:
            self._read_block(opening, closing, scope)
        elif "=" in words and "operator" not in words:
            return False
        elif set(words) & set(_CLASS_KEYS) and self._function_name(head) is None:
            self._read_type(head, opening, closing, scope)
            head[:] = [index for index in head if self.words[index] == "typedef"] + [head[-1]]
            return False
        elif "(" not in words or (":" in words and is_name(words[-1])):
            return False
        else:
            position = self._function_name(head)
            names = scope.names + self._qualifier(head, position or 0)
            if position is not None:
                self._add(head[position], "function", head[0], closing, scope, scope=names, has_body=True)
            start = head[position or 0] + 1
            self.scopes[start:closing] = [Scope(names, "function", start, closing)] * (closing - start)
        return True

    def _read_namespace(self, head: list[int], opening: int, closing: int, scope: Scope) -> None:
        words = [self.words[index] for index in head]
        keyword = words.index("namespace")
        named = [index for index in head[keyword:] if is_name(self.words[index])]
        inner = replace(scope, first=opening, last=closing, anonymous=scope.anonymous or not named)
        for index in named:
            self._add(index, "namespace", head[keyword], closing, scope, scope=inner.names)
            if "inline" not in words:
                inner = replace(inner, names=(*inner.names, self.words[index]))
        self._read_block(opening, closing, inner)

    def _read_type(self, head: list[int], opening: int, closing: int, scope: Scope) -> None:
        words = [self.words[index] for index in head]
        key = next(position for position, word in enumerate(words) if word in _CLASS_KEYS)
        colon = words.index(":", key) if ":" in words[key:] else len(words)
        # The last, because an export macro may come before it.
        position = max((at for at in range(key, colon) if is_name(words[at])), default=None)
        outer = names = scope.names + self._qualifier(head, position or 0)
        if position is not None:
            bases = tuple(filter(is_name, words[colon:]))
            self._add(
                head[position], "type", head[0], closing, scope, scope=outer, parents=bases, has_body=True
            )
            names = (*outer, words[position])
        elif "typedef" in words and closing + 1 < len(self.words):
            names = (*outer, self.words[closing + 1])
        if words[key] != "enum":
            self._read_block(opening, closing, Scope(names, "class", opening, closing, scope.anonymous))
            return
        owner = names if {"class", "struct"} & set(words) else outer
        index, previous = self._next[opening], "{"
        while index < closing:
            if previous in ("{", ",") and is_name(self.words[index]):
                self._add(index, "enumerator", index, index, scope, scope=owner, parents=names[-1:])
            index, previous = self._next[max(self.partners.get(index, index), index)], self.words[index]

    def _read_statement(self, head: list[int], end: int, scope: Scope) -> None:
        words = [self.words[index] for index in head]
        if len(words) < 2 or "friend" in words or words[:2] == ["using", "namespace"]:
            return
        kind: Kind = "type" if {"typedef", "using", "concept"} & set(words) else "variable"
        pointer = next((at for at in head if self.words[at : at + 2] == ["(", "*"]), None)
        if "using" in words and "=" not in words:
            self._add(head[-1], "using", head[0], end, scope)
        elif words[-2] in _CLASS_KEYS or (words[0] in _CLASS_KEYS and len(words) == 3 and words[1].isupper()):
            self._add(head[-1], "forward", head[0], end, scope)
        elif pointer is not None and "=" not in words[: head.index(pointer)]:
            self._add(pointer + 2, kind, head[0], end, scope)
        elif (position := self._function_name(head)) is not None:
            names = scope.names + self._qualifier(head, position)
            self._add(
                head[position], "type" if kind == "type" else "function", head[0], end, scope, scope=names
            )
        else:
            is_value = False
            for position, after in enumerate([*words[2:], ";"], 1):
                is_value = words[position] != "," and (is_value or words[position] in ("=", ":"))
                if not is_value and after in ("=", ",", ";", "[", "{", ":"):
                    names = scope.names + self._qualifier(head, position)
                    self._add(head[position], kind, head[0], end, scope, scope=names)

    def _function_name(self, head: list[int]) -> int | None:
        words = [self.words[index] for index in head]
        in_capitals = None
        for position, (word, after) in enumerate(pairwise(words)):
            if word in ("=", ":", "operator") or (word in _CLASS_KEYS and "(" not in words[-2:]):
                break
            if after == "(" and is_name(word) and not word.startswith("__"):
                if not word.isupper():
                    return position
                # A name in capitals is a macro, unless it has a return type and no other name follows.
                if position and (words[position - 1] in (*TYPE_WORDS, "::") or is_name(words[position - 1])):
                    in_capitals = position
        return in_capitals

    def _qualifier(self, head: list[int], position: int) -> Names:
        names: Names = ()
        position -= position > 0 and self.words[head[position - 1]] == "~"
        while (
            position > 1
            and self.words[head[position - 1]] == "::"
            and is_name(self.words[head[position - 2]])
        ):
            position -= 2
            names = (self.words[head[position]], *names)
        return names

    def _add(
        self,
        index: int,
        kind: Kind,
        first: int,
        last: int,
        within: Scope,
        *,
        scope: Names | None = None,
        parents: Names = (),
        has_body: bool = False,
    ) -> None:
        if index < len(self.words) and is_name(self.words[index]):
            names = within.names if scope is None else scope
            self.declarations.append(
                Declaration(self.words[index], names, kind, index, first, last, within, has_body, parents)
            )
