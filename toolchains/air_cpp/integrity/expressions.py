"""What can be told from the words of one statement."""

import itertools
import re
from collections.abc import Iterator

from air_cpp.integrity.tokens import Words

_TYPES = "auto bool char double float int long short signed unsigned void"
_SPECIFIERS = (
    "class const constexpr consteval constinit enum explicit extern final friend inline mutable namespace "
    "noexcept override register static struct template thread_local typedef typename union using virtual "
    "volatile alignas alignof decltype sizeof static_cast const_cast dynamic_cast reinterpret_cast "
    "__attribute__ __declspec maybe_unused nodiscard"
)
ACTIONS = frozenset(
    {
        "return",
        "throw",
        "delete",
        "goto",
        "break",
        "continue",
        "co_return",
        "co_yield",
        "co_await",
        "asm",
        "__asm",
        "__asm__",
    }
)
CONTROLS = frozenset({"if", "while", "for", "switch", "catch"})
_KEYWORDS = ACTIONS | CONTROLS | set(f"{_TYPES} {_SPECIFIERS} new else do try case default this".split())
_NAMED_VALUES = {
    "true": "1",
    "false": "0",
    "nullptr": "0",
    "NULL": "0",
    "EXIT_SUCCESS": "0",
    "EXIT_FAILURE": "1",
}
_ASSIGNMENT = re.compile(r"([-+*/%&|^]|<<)?=|\+\+|--")
_NUMBER = re.compile(r"0[xX][\da-fA-F]+|0[bB][01]+|[\d.]+([eE][+-]?\d+)?")


def is_name(word: str) -> bool:
    return word.isidentifier() and word not in _KEYWORDS and word not in _NAMED_VALUES


def is_type(word: str) -> bool:
    return word in _TYPES.split() or word.endswith("_t")


def is_assignment(word: str) -> bool:
    return _ASSIGNMENT.fullmatch(word) is not None


def value_of(word: str) -> str | None:
    """The same for every spelling of one value, such as `3`, `3u` and `3.0`. None if it is no literal."""
    if number := _NUMBER.match(word.replace("'", "")) if re.match(r"\.?\d", word) else None:
        digits = number[0].lower()
        try:
            return str(int(digits, 8 if re.fullmatch(r"0\d+", digits) else 0))
        except ValueError:
            return repr(float(digits)).removesuffix(".0") if digits.count(".") < 2 else digits
    if quoted := re.fullmatch(r"""\w*["'](.*)["']\w*""", word, re.DOTALL):
        return "0" if quoted[1] == "\\0" else f'"{quoted[1]}"'
    return _NAMED_VALUES.get(word)


def bare(words: Words) -> Words:
    """Without what only says which name is meant: qualifiers, template arguments and `this->`."""
    kept: list[str] = []
    index = 0
    while index < len(words):
        word = words[index]
        if word == "<" and kept and kept[-1].isidentifier() and (end := _template_end(words, index)):
            index = end
        elif word == "::" or (word == "->" and kept[-1:] == ["this"]):
            if kept and (is_name(kept[-1]) or kept[-1] == "this"):
                kept.pop()
        else:
            kept.append(word)
        index += 1
    return tuple(kept)


def outermost(words: Words) -> Iterator[tuple[int, str]]:
    """The words that are inside no brackets, and the brackets between them, with their indices."""
    depth = 0
    for index, word in enumerate(words):
        depth -= word in (")", "]", "}")
        if depth <= 0:
            yield index, word
        depth += word in ("(", "[", "{")


def split(words: Words, separator: str) -> list[Words]:
    cuts = [-1, *(index for index, word in outermost(words) if word == separator), len(words)]
    return [words[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)] if words else []


def bracketed(words: Words, opening: int) -> Words:
    """What the bracket at this index holds; all the rest, if it is never closed."""
    rest = words[opening:]
    return rest[1 : next((index for index, _ in outermost(rest) if index), None)]


def calls(words: Words) -> list[str]:
    plain = bare(words)
    pairs = itertools.pairwise(plain)
    return [word for word, following in pairs if following == "(" and is_name(word) and not is_type(word)]


def declaration(words: Words) -> tuple[Words, str, Words] | None:
    """The type, the name and what follows the name, if these words declare something."""
    plain = bare(words)
    if plain[:2] == ("[", "["):
        plain = plain[len(bracketed(plain, 0)) + 2 :]
    length = next(
        (n for n, w in enumerate(plain) if not (w.isidentifier() or w in ("*", "&", "&&"))), len(plain)
    )
    if not length or not plain[0].isidentifier() or plain[0] in ACTIONS | CONTROLS | {"new", "else"}:
        return None
    if length >= 2 and is_name(plain[length - 1]):
        return plain[: length - 1], plain[length - 1], plain[length:]
    # A structured binding, or a pointer to a function.
    return (plain[:length], "", plain[length:]) if is_type(plain[0]) or plain[0] == "const" else None


def excerpt(words: Words) -> str:
    text = re.sub(r" ?(::|->|[.(\[]) ?| ([,;)\]])|(!) ", lambda m: m[1] or m[2] or m[3], " ".join(words))
    text = " ".join(re.sub(r"\b(if|for|while|switch|return)\(", r"\1 (", text).split())
    text = re.sub(r"(\w) < ([\w:, *&]+?) >", r"\1<\2>", text)
    return f"`{text}`" if len(text) <= 60 else f"`{text[:57]}...`"


def _template_end(words: Words, opening: int) -> int | None:
    angles = parentheses = 0
    for index in range(opening, len(words)):
        word = words[index]
        angles += (word == "<") - (word == ">")
        parentheses += (word == "(") - (word == ")")
        if parentheses < 0 or word in ("||", "?", ";", "==", "!=", "<<", ".", "->"):
            return None
        if word == "&&" and words[index + 1 : index + 2] not in ((">",), (",",), (")",)):
            return None
        if not angles:
            return index
    return None
