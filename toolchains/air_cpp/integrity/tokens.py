"""C and C++ as words.

A parser recovers from an error differently on the two sides of a repair, and sees nothing inside a
macro. Words are the same on both sides whatever is broken.
"""

import re
from collections.abc import Iterator

Words = tuple[str, ...]
# The open `#if` conditions, outermost first. An include guard's is empty.
Conditions = tuple[str, ...]

COMMENT = r"//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z)"
RAW_STRING = r'"(?<=R")(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"'
QUOTED = r""""(?:[^"\\\n]|\\.)*"|'(?:\\.[^'\n]*|[^'\\\n])'"""
DIRECTIVE = rf"\n[ \t]*#(?:{COMMENT}|{QUOTED}|\\\n|[^\n])*"

_TOKEN = re.compile(
    rf"{DIRECTIVE}|{COMMENT}|(?:u8|[uUL])?(?:R{RAW_STRING}|{QUOTED})\w*|\.?\d(?:[eEpP][+-]|'\w|[\w.])*|\w+"
    r"|::|->|\+\+|--|&&|\|\||<<=?|\.\.\.|[-+*/%&|^<>=!]=|[^\s\\]",
    re.DOTALL,
)


def tokenize(text: str, line: int) -> Iterator[tuple[str, int]]:
    """Words with their lines, without comments. A directive is one word, which begins with a line end."""
    position = 0
    for match in _TOKEN.finditer(text):
        word = match[0]
        line += text.count("\n", position, match.start() + 1)
        position = match.start() + 1
        if not word.startswith(("//", "/*")):
            yield word, line


def directive_words(directive: str) -> Words:
    """Such as `("#define", "X", "1")`."""
    name, *rest = [word for word, _ in tokenize(directive.lstrip().removeprefix("#"), 0)] or [""]
    return (f"#{name}", *rest)


def follow(conditions: Conditions, directive: Words) -> Conditions:
    """The conditions after this directive."""
    name, *rest = directive
    test = "".join(word for word in rest if word not in ("(", ")", "defined"))
    test = {"true": "1", "!0": "1", "false": "0", "!1": "0"}.get(test, test)
    if "||" not in test and {"0", "false"} & set(test.split("&&")):
        test = "0"
    outer, last = conditions[:-1], "".join(conditions[-1:])
    match name:
        case "#if" | "#ifdef":
            return (*conditions, test)
        case "#ifndef":
            return (*conditions, f"!{test}")
        case "#elif" | "#elifdef" | "#elifndef":
            return (*outer, "0" if last == "1" else test)
        case "#else":
            return (*outer, {"0": "1", "1": "0"}.get(last, f"!{last}".removeprefix("!!")))
        case "#endif":
            return outer
        case "#define" if rest and last == f"!{rest[0]}":
            return (*outer, "")
    return conditions
