"""Edits to CMake scripts that keep their layout."""

from collections.abc import Sequence

from air_cpp.cmake_script import Argument
from air_cpp.fixers.building.scripts import Call
from air_cpp.fixers.editing import Edit
from air_cpp.fixers.scene import Scene
from air_lsp.api import decode, encode


def replace_argument(call: Call, argument: Argument, value: str, scene: Scene) -> Edit:
    return Edit(call.path, argument.start, argument.end, _quoted_like(argument, value, _data(call, scene)))


def insert_in_list(call: Call, members: Sequence[Argument], value: str, scene: Scene) -> Edit:
    """In alphabetical order if the members are, and otherwise last."""
    values = [member.value.lower() for member in members]
    if len(values) < 2 or values != sorted(values):
        return insert_after(call, members[-1], value, scene)
    if earlier := [member for member in members if member.value.lower() < value.lower()]:
        return insert_after(call, earlier[-1], value, scene)
    data, first = _data(call, scene), members[0]
    gap = f"\n{_indent(data, members[1].start)}" if members[1].line > first.line else " "
    return Edit(call.path, first.start, first.start, _quoted_like(first, value, data) + gap)


def insert_after(call: Call, argument: Argument, value: str, scene: Scene) -> Edit:
    data = _data(call, scene)
    text = _quoted_like(argument, value, data)
    if data[_line_start(data, argument.start) : argument.start].strip():
        return Edit(call.path, argument.end, argument.end, f" {text}")
    end = _end_with_comment(data, argument.end)
    return Edit(call.path, end, end, f"\n{_indent(data, argument.start)}{text}")


def command_after(call: Call, name: str, arguments: str, scene: Scene) -> Edit:
    data = _data(call, scene)
    end = _end_with_comment(data, call.command.end)
    text = _command_like(call, name, arguments, data)
    return Edit(call.path, end, end, f"\n{_indent(data, call.command.start)}{text}")


def command_before(call: Call, name: str, arguments: str, scene: Scene) -> Edit:
    data, start = _data(call, scene), call.command.start
    text = _command_like(call, name, arguments, data)
    return Edit(call.path, start, start, f"{text}\n{_indent(data, start)}")


def _data(call: Call, scene: Scene) -> bytes:
    return encode(scene.text(call.path))


def _command_like(call: Call, name: str, arguments: str, data: bytes) -> str:
    head = decode(data[call.command.start : call.command.end].partition(b"(")[0])
    return f"{name.upper() if head.isupper() else name}{head[len(head.rstrip()) :]}({arguments})"


def _quoted_like(argument: Argument, value: str, data: bytes) -> str:
    return f'"{value}"' if data[argument.start : argument.start + 1] == b'"' or " " in value else value


def _line_start(data: bytes, offset: int) -> int:
    return data.rfind(b"\n", 0, offset) + 1


def _indent(data: bytes, offset: int) -> str:
    line = data[_line_start(data, offset) : offset]
    return decode(line[: len(line) - len(line.lstrip())])


def _end_with_comment(data: bytes, offset: int) -> int:
    """A comment at the end of a line stays with what it describes."""
    rest = data[offset:].partition(b"\n")[0].removesuffix(b"\r")
    is_comment = rest.lstrip().startswith(b"#") and not rest.lstrip().startswith(b"#[")
    return offset + len(rest) if is_comment else offset
