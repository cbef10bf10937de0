"""The heads of function declarations and definitions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from air_cpp.fixers.declarations.blocks import (
    CLASS_KEYS,
    PRIMITIVES,
    after_angles,
    block_kind,
    block_name,
    enclosing_class,
    is_macro,
    is_name,
)
from air_cpp.fixers.declarations.source import Source

SPECIFIERS = frozenset({"static", "virtual", "inline", "explicit", "constexpr", "friend", "extern"})

Words = tuple[str, ...]

_NOT_FUNCTIONS = frozenset(
    {"decltype", "alignas", "__attribute__", "__declspec", "static_assert", "explicit"}
)
_TYPE_PREFIXES = frozenset({"const", "volatile", "enum", "typename", "::", *CLASS_KEYS})


@dataclass(frozen=True)
class Parameter:
    source: Source
    # Without the default.
    span: range
    # From the `=` on.
    default: range

    @cached_property
    def name_at(self) -> int | None:
        last = self.span[-1]
        while self.source[last] == "]" and last in self.source.partner:
            last = self.source.partner[last] - 1
        word, before = self.source[last], self.source.words(range(self.span[0], last))
        has_type = any(other not in _TYPE_PREFIXES for other in before) and before[-1] != "::"
        return last if is_name(word) and has_type and word not in (*PRIMITIVES, "const") else None

    @property
    def name(self) -> str:
        return "" if self.name_at is None else self.source[self.name_at]

    @cached_property
    def type(self) -> Words:
        words = plain_type(self.source.words(i for i in self.span if i != self.name_at))
        return words if {"&", "*", "&&"} & set(words) else tuple(w for w in words if w != "const")


@dataclass(frozen=True)
class Signature:
    source: Source
    start: int
    # The name, without qualifiers.
    named: range

    @property
    def name(self) -> str:
        return "".join(self.source.words(self.named))

    @property
    def close(self) -> int:
        return self.source.partner[self.named.stop]

    @cached_property
    def qualifiers(self) -> range:
        at = self.named.start
        while self.source[at - 1] == "::" and at - 2 >= self.start:
            at -= 2
            if self.source[at] == ">":
                at = next(
                    (i for i in range(self.start, at) if after_angles(self.source, i + 1) == at + 1), at
                )
        return range(at, self.named.start)

    @cached_property
    def scope(self) -> Words:
        source = self.source
        outer = [block_name(source, brace) for brace in source.around(self.start)][::-1]
        written = [source[i] for i in self.qualifiers if is_name(source[i]) and source[i + 1] in ("::", "<")]
        return tuple(name for name in (*outer, *written) if name)

    @property
    def owner(self) -> str:
        return self.scope[-1] if self.scope else ""

    @property
    def label(self) -> str:
        return f"{self.owner}::{self.name}" if self.qualifiers or self.is_in_class else self.name

    @cached_property
    def is_in_class(self) -> bool:
        return enclosing_class(self.source, self.start) is not None

    @property
    def is_in_template(self) -> bool:
        brace = enclosing_class(self.source, self.start)
        return brace is not None and self.source[self.source.statement_start(brace)] == "template"

    @property
    def prefix(self) -> Words:
        return self.source.words(range(self.start, self.qualifiers.start))

    @cached_property
    def returns(self) -> range:
        source, at, stop = self.source, self.start, self.qualifiers.start
        while at < stop:
            if source[at] == "template":
                at = max(after_angles(source, at + 1), at + 1)
            elif source[at] == "[" or (source[at] == "(" and at > self.start):
                at = source.partner.get(at, at) + 1
            elif source[at] in SPECIFIERS or source[at].startswith(('"', "__")) or self._is_annotation(at):
                at += 1
            else:
                break
        return range(at, stop)

    @property
    def return_type(self) -> Words:
        return plain_type(self.source.words(self.returns))

    @cached_property
    def parameters(self) -> list[Parameter]:
        found = []
        for item in list_items(self.source, self.named.stop + 1, self.close):
            equals = next(
                (i for i in self.source.level(item.start, item.stop) if self.source[i] == "="), item.stop
            )
            if equals > item.start and self.source.words(item) != ("void",):
                found.append(Parameter(self.source, range(item.start, equals), range(equals, item.stop)))
        return found

    @property
    def types(self) -> tuple[Words, ...]:
        return tuple(parameter.type for parameter in self.parameters)

    @cached_property
    def suffix(self) -> range:
        ends = (i for i in self.source.level(self.close + 1) if self.source[i] in ("{", ";", "=", ":", "try"))
        return range(self.close + 1, next(ends, len(self.source)))

    def mark(self, word: str) -> range:
        """Where `const`, `noexcept(...)` or the like follows the parameters. Empty if it does not."""
        for at in self.source.level(self.suffix.start, self.suffix.stop):
            if self.source[at] == "->":
                break
            if self.source[at] == word:
                return range(
                    at, self.source.partner.get(at + 1, at) + 1 if self.source[at + 1] == "(" else at + 1
                )
        return range(0)

    @property
    def is_const(self) -> bool:
        return bool(self.mark("const"))

    @property
    def shape(self) -> tuple[object, ...]:
        return self.return_type, self.types, self.is_const, self.source.words(self.mark("noexcept"))

    @cached_property
    def body(self) -> range:
        """With its braces. Empty for a declaration."""
        source = self.source
        for at in source.level(self.suffix.stop):
            if source[at] == ";":
                break
            if source[at] == "{" and (at == self.suffix.stop or source[at - 1] in (")", "}", "try", "...")):
                return range(at, source.partner.get(at, at) + 1)
        return range(0)

    @property
    def is_definition(self) -> bool:
        return bool(self.body) or self.source[self.suffix.stop + 1] in ("default", "delete")

    @property
    def is_pure(self) -> bool:
        return self.source.words(range(self.suffix.stop, self.suffix.stop + 2)) == ("=", "0")

    def _is_annotation(self, at: int) -> bool:
        following = self.source[at + 1]
        more = at + 1 < self.qualifiers.start
        return is_macro(self.source[at]) and more and (is_name(following) or following in ("(", "::"))


def signature_around(source: Source, at: int) -> Signature | None:
    """Of the function in whose head or body this token is."""
    for brace in source.around(at):
        if source[brace] == "{" and block_kind(source, brace) in ("class", "namespace"):
            break
        at = brace
    start = source.statement_start(at)
    index = start
    while source[index] not in ("", ";", "{", "}", "=", "using", "typedef"):
        word, stop = source[index], index + 1
        if word == "operator":
            stop = next((i for i in range(index + 2, index + 9) if source[i] == "("), stop)
        if is_name(word) and source[stop] == "(" and stop in source.partner:
            is_annotation = is_macro(word) and source[source.partner[stop] + 1] not in ("{", ";", ":")
            if word not in _NOT_FUNCTIONS and not is_annotation:
                return Signature(source, start, range(index - (source[index - 1] == "~"), stop))
            if is_annotation and source.starts_line(source.partner[stop] + 1) and index == start:
                start = source.partner[stop] + 1
        index = after_angles(source, max(index, source.partner.get(index, index)) + 1)
    return None


def signatures_named(source: Source, name: str) -> Iterator[Signature]:
    word = "operator" if name.startswith("operator") and not is_name(name) else name.lstrip("~")
    for at in source.find(word):
        outer = source.parent[at]
        if source[at + 1] != "(" and word != "operator":
            continue
        if outer < 0 or (source[outer] == "{" and block_kind(source, outer) in ("class", "namespace")):
            found = signature_around(source, at)
            if found and at in found.named and found.name == name:
                yield found


def list_items(source: Source, start: int, stop: int) -> list[range]:
    """Split at the commas that are in no bracket and in no template's arguments."""
    items, at = [], start
    while at < stop:
        if source[at] == ",":
            items.append(range(start, at))
            start = at + 1
        at = max(after_angles(source, at), max(at, source.partner.get(at, at)) + 1)
    return [item for item in (*items, range(start, stop)) if item]


def plain_type(words: Words) -> Words:
    """Two spellings of a type differ in their qualifiers, and in where `const` stands."""
    kept = [w for n, w in enumerate(words) if w not in ("::", "typename") and words[n + 1 : n + 2] != ("::",)]
    if kept[1:2] == ["const"]:
        kept[:2] = "const", kept[0]
    return tuple(kept)
