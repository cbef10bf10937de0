"""How git spells lines and file names in a diff."""

import re

from air_lsp.contracts.text import decode, encode

DEV_NULL = "/dev/null"
NO_NEWLINE = "\\ No newline at end of file\n"
QUOTED_NAME = r'"(?:[^"\\]|\\.)*"'

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LETTER_OF = dict(zip(b'\a\b\t\n\v\f\r"\\', b'abtnvfr"\\', strict=True))
_BYTE_OF = {letter: byte for byte, letter in _LETTER_OF.items()}


def git_lines(text: str) -> list[str]:
    """Each line with its end. To git, a CR is content."""
    return _LINE.findall(text)


def quote_name(name: str) -> str:
    def escape(match: re.Match[bytes]) -> bytes:
        byte = match[0][0]
        return b"\\%c" % _LETTER_OF[byte] if byte in _LETTER_OF else b"\\%03o" % byte

    escaped = decode(re.sub(rb'[^ -~]|["\\]', escape, encode(name)))
    return name if escaped == name else f'"{escaped}"'


def unquote_name(name: str) -> str:
    def unescape(match: re.Match[bytes]) -> bytes:
        code = match[1]
        return bytes([int(code, 8) if len(code) == 3 else _BYTE_OF.get(code[0], code[0])])

    if not re.fullmatch(QUOTED_NAME, name):
        return name
    return decode(re.sub(rb"\\([0-3][0-7]{2}|.)", unescape, encode(name[1:-1])))
