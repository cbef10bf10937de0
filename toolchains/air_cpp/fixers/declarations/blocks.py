"""What a token or a brace is, judged by its neighbours."""

from typing import Literal

from air_cpp.fixers.declarations.source import Source

CONTROLS = frozenset({"if", "for", "while", "switch", "catch"})
CLASS_KEYS = frozenset({"class", "struct", "union"})
PRIMITIVES = frozenset(
    {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "auto"}
)
ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})

BlockKind = Literal["namespace", "class", "enum", "list", "lambda", "code"]

_LEAD_ON = frozenset({"else", "do", "try", "new", "case", "typename", "template", "operator", "sizeof"})


def block_kind(source: Source, brace: int) -> BlockKind:
    head = head_of(source, brace)
    words, last = source.words(head), source[brace - 1]
    if "namespace" in words or (source[brace - 2] == "extern" and last.startswith('"')):
        return "namespace"
    if words[:1] and words[0] in (*CONTROLS, "else", "do", "try"):
        return "code"
    is_call = any(source[i] == "(" and not _is_attribute(source[i - 1]) for i in head)
    if "=" not in words and last != ")" and not (is_call and ":" not in words):
        if "enum" in words:
            return "enum"
        if CLASS_KEYS & set(words):
            return "class"
    if any(source[i] == "[" and source[i - 1] in ("=", "(", ",", "return") for i in head):
        return "lambda"
    if not words:
        outer = source.parent[brace]
        return (
            "list" if outer >= 0 and (source[outer] != "{" or block_kind(source, outer) == "list") else "code"
        )
    if last in (")", "}", ":") or ("(" in words and words[0] != "return" and "=" not in words):
        return "code"
    return "code" if "operator" in words else "list"


def head_of(source: Source, brace: int) -> list[int]:
    """What leads up to a brace, without any `template <...>`."""
    head = list(source.level(source.statement_start(brace), brace))
    while templates := [index for index in head if source[index] == "template"]:
        end = after_angles(source, templates[0] + 1)
        head = [index for index in head if index >= end]
    return head


def after_angles(source: Source, index: int) -> int:
    """Past the template arguments that begin here, if any do."""
    depth = 0
    for at in source.level(index):
        depth += {"<": 1, ">": -1}.get(source[at], 0)
        if depth <= 0 or source[at] in (";", "{", "}", ")"):
            return at + 1 if source[at] == ">" else index
    return index


def block_name(source: Source, brace: int) -> str:
    """Of a class or a namespace, without qualifiers. Export macros come before it."""
    head = head_of(source, brace)
    words = source.words(head)
    end = next((n for n, word in enumerate(words) if word in (":", "<", "final")), len(words))
    name = words[end - 1] if end else ""
    return name if is_name(name) and name not in (*CLASS_KEYS, "namespace") else ""


def enclosing_class(source: Source, index: int) -> int | None:
    """The brace of the class of which this token's declaration is a member."""
    brace = source.parent[index]
    return brace if source[brace] == "{" and block_kind(source, brace) == "class" else None


def is_name(word: str) -> bool:
    return word.isidentifier()


def is_macro(word: str) -> bool:
    return word.isupper() and len(word) > 2 and is_name(word)


def is_literal(word: str) -> bool:
    return word[-1:] in ('"', "'") or word.lstrip("-+.")[:1].isdigit()


def ends_operand(word: str) -> bool:
    return (is_name(word) and word not in _LEAD_ON) or is_literal(word) or word in (")", "]", "++", "--")


def _is_attribute(word: str) -> bool:
    return is_macro(word) or word in ("alignas", "__attribute__", "__declspec")
