"""The comment that repeats a namespace's name at its closing brace."""

import re

from air_cpp.fixers.editing import Edit
from air_cpp.fixers.names.outline import Declaration
from air_cpp.fixers.names.source import Source
from air_cpp.syntax import parse_cpp
from air_lsp.api import decode, encode


def closing_comment(source: Source, block: Declaration, name: str) -> list[Edit]:
    if block.last >= len(source.tokens):
        return []
    start = source.tokens[block.last].end
    rest = source.data[start : source.line_start(source.line_of(block.last) + 1)]
    comments = [node for node in parse_cpp(decode(rest)).children if node.type == "comment"]
    return [
        Edit(
            source.path,
            start + comment.start_byte + word.start(),
            start + comment.start_byte + word.end(),
            name,
        )
        for comment in comments
        for word in re.finditer(rb"\w+", comment.text or b"")
        if word[0] == encode(block.name)
    ]
