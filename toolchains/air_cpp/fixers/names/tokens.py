"""The leaves of a syntax tree. They stay right where an error or a macro has wrecked the tree above them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from air_cpp.syntax import parse_cpp
from air_lsp.api import decode, encode

TYPE_WORDS = frozenset(
    {"auto", "bool", "char", "double", "float", "int", "long", "short", "signed", "unsigned", "void"}
)
_OTHER_KEYWORDS = """
alignas alignof and break case catch class co_await co_return co_yield concept const const_cast consteval
constexpr constinit continue decltype default delete do dynamic_cast else enum explicit extern false final for
friend goto if inline mutable namespace new noexcept not nullptr operator or override private protected public
register reinterpret_cast requires return sizeof static static_assert static_cast struct switch template this
thread_local throw true try typedef typeid typename union using virtual volatile while
"""
KEYWORDS = TYPE_WORDS | frozenset(_OTHER_KEYWORDS.split())

_WHOLE = frozenset({"string_literal", "raw_string_literal", "char_literal", "system_lib_string"})
_LINE_END = re.compile(rb"(?<!\\)(?<!\\\r)\n|\Z")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    # The directive that it is part of, such as `#define`; empty in plain code.
    directive: str = ""


def tokens_of(text: str) -> list[Token]:
    """Without comments, and with the bodies of macros."""
    data = encode(text)
    tokens, directive, directive_end = [], "", -1
    for start, end in _leaves(parse_cpp(text), data, 0):
        word = decode(data[start:end]).strip()
        if start >= directive_end:
            directive = ""
            if word.startswith("#") and (line_end := _LINE_END.search(data, start)):
                word = directive = "".join(word.split())
                directive_end = line_end.start()
        if word:
            tokens.append(Token(word, start, end, directive))
    return tokens


def is_name(word: str) -> bool:
    return word.isidentifier() and word not in KEYWORDS


def _leaves(root: Node, data: bytes, shift: int) -> Iterator[tuple[int, int]]:
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.type
        if node.child_count and kind not in _WHOLE:
            pending += reversed(node.children)
        elif kind == "preproc_arg":
            start = shift + node.start_byte
            yield from _leaves(parse_cpp(decode(data[start : shift + node.end_byte])), data, start)
        elif kind not in ("comment", "translation_unit"):
            yield shift + node.start_byte, shift + node.end_byte
