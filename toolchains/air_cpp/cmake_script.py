"""A CMake file as a flat list of commands. Nothing is evaluated; offsets count bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from air_cpp.syntax import parse_cmake, text_of

_OPENERS = frozenset({"if", "foreach", "while", "function", "macro", "block"})
_BRANCHES = frozenset({"elseif", "else"})
_CLOSERS = frozenset(f"end{name}" for name in _OPENERS)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", ";": "\\;", "\n": "", "\r\n": ""}


@dataclass(frozen=True)
class Argument:
    # Without quotes, brackets or escapes. Variable references stay as written.
    value: str
    line: int
    # These include the quotes.
    start: int
    end: int


@dataclass(frozen=True)
class Command:
    # In lower case.
    name: str
    arguments: tuple[Argument, ...]
    # Counted from 1.
    line: int
    start: int
    end: int
    # The commands that opened the blocks around this one, outermost first. Each branch of an `if`
    # is a block of its own, opened by `if`, `elseif` or `else`.
    blocks: tuple[Command, ...]

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(argument.value for argument in self.arguments)


def read_commands(text: str) -> list[Command]:
    """Every command in source order, those that open and close blocks included."""
    commands = []
    # The tree's own nesting is lost when an `endif` is missing, so blocks are matched here.
    blocks: list[Command] = []
    for node in _command_nodes(parse_cmake(text)):
        name = text_of(node.children[0]).lower()
        if blocks and (name in _CLOSERS or name in _BRANCHES):
            blocks.pop()
        line = node.start_point.row + 1
        command = Command(name, _arguments(node), line, node.start_byte, node.end_byte, tuple(blocks))
        commands.append(command)
        if name in _OPENERS or name in _BRANCHES:
            blocks.append(command)
    return commands


def _command_nodes(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type.endswith("_command"):
            yield child
        else:
            yield from _command_nodes(child)


def _arguments(command: Node) -> tuple[Argument, ...]:
    arguments: list[Argument] = []
    for node in (node for part in command.children for node in part.children if node.type == "argument"):
        value, line, start = _unquoted(node), node.start_point.row + 1, node.start_byte
        # The grammar splits -DNAME="a b", which CMake reads as one argument.
        if arguments and arguments[-1].end == start:
            first = arguments.pop()
            value, line, start = first.value + text_of(node), first.line, first.start
        arguments.append(Argument(value, line, start, node.end_byte))
    return tuple(arguments)


def _unquoted(argument: Node) -> str:
    form = argument.children[0]
    if form.type == "bracket_argument":
        content = "".join(text_of(part) for part in form.children if part.type == "bracket_argument_content")
        return content.removeprefix("\r\n").removeprefix("\n")
    text = text_of(form)[1:-1] if form.type == "quoted_argument" else text_of(form)
    return re.sub(r"\\(\r?\n|.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
