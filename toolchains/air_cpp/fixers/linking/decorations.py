"""Macros that decorate declarations, which a parser without a preprocessor misreads."""

import re

from air_lsp.api import decode, encode

_MACRO = rb"[A-Z][A-Z0-9]*_[A-Z0-9_]+(?:\([^()\n]*\))?"
_DECORATIONS = re.compile(
    rb"(?P<directive>^[ \t]*#(?:.*\\\r?\n)*.*)"
    rb"|\b[A-Z][A-Z0-9_]*_(?:API|EXPORTS?|DECL|PUBLIC|NODISCARD|NOEXCEPT)_?\b"
    rb"|(?<=\bclass )%s(?= +(?!final\b)\w)|(?<=\bstruct )%s(?= +\w+\s*[:{])"
    # After a parameter list, or alone on a line.
    rb"|(?<=\) )%s(?=\s*[;{])|^[ \t]*%s(?=[ \t]*\r?$)(?!\s*\{)" % ((_MACRO,) * 4),
    re.MULTILINE,
)


def without_decorations(text: str) -> str:
    """For reading only. They become spaces, so every offset stays true of the real text."""
    return decode(_DECORATIONS.sub(lambda found: found["directive"] or b" " * len(found[0]), encode(text)))
