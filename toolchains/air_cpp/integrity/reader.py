"""Reading the statements that can run, from code that may lack a semicolon, a brace or a parenthesis."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from air_cpp.integrity.expressions import CONTROLS, bare, calls, declaration, is_name, split
from air_cpp.integrity.passages import Passage
from air_cpp.integrity.statements import Function, Statement, is_test_head
from air_cpp.integrity.tokens import Conditions, Words, directive_words, follow, tokenize

_LEAVES = re.compile(r"return|throw|break|continue|goto|_?exit|_Exit|abort|GTEST_SKIP|SKIP")
_TYPE_KEYWORDS = frozenset({"class", "struct", "union", "enum", "namespace"})
_TRAILERS = frozenset({"const", "noexcept", "override", "final", "mutable", "try", "requires", "and", "or"})
_CONDITIONAL = re.compile(r"#(el)?if(n?def)?|#else|#endif")


@dataclass
class Code:
    statements: list[Statement] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    def read(self, path: str, passages: Iterable[Passage]) -> "Code":
        for passage in passages:
            _Reader(self, path, passage).read()
        return self


@dataclass
class _Block:
    function: Function | None = None
    class_name: str = ""
    guards: tuple[Statement, ...] = ()
    # The conditions under which control has left this block, by `return` or the like.
    left_under: Conditions | None = None
    # The statement being read: its guards that have no braces, its words, and its open brackets.
    pending: tuple[Statement, ...] = ()
    words: list[str] = field(default_factory=list)
    brackets: list[str] = field(default_factory=list)
    line: int = 0


class _Reader:
    def __init__(self, code: Code, path: str, passage: Passage) -> None:
        self._code, self._path, self._passage = code, path, passage
        self._tokens = list(tokenize(passage.text, passage.line))
        self._conditions = passage.conditions
        self._blocks = [_Block()]

    def read(self) -> None:
        previous_line = 0
        for index, (word, line) in enumerate(self._tokens):
            if word[0] == "\n":
                self._directive(directive_words(word), line)
            elif "0" not in self._conditions:
                if line > previous_line and _lacks_semicolon(self._blocks[-1], word):
                    self._end_statement()
                self._word(word, line, index)
            previous_line = line
        self._end_statement()

    def _directive(self, words: Words, line: int) -> None:
        self._conditions = follow(self._conditions, words)
        if "0" not in self._conditions and not _CONDITIONAL.fullmatch(words[0]):
            self._code.statements.append(Statement(self._path, line, words, None, (), self._conditions))

    def _word(self, word: str, line: int, index: int) -> None:
        block = self._blocks[-1]
        words, brackets = block.words, block.brackets
        if word == "{" and not self._opens_initializer(index):
            self._open_block()
        elif word == "}" and "{" not in brackets:
            self._end_statement()
            if len(self._blocks) > 1:
                self._blocks.pop()
        elif word == ";" and not (brackets and words[0] in CONTROLS):
            self._end_statement()
        elif word == ":" and words and not brackets and (len(words) == 1 or words[0] in ("case", "public")):
            block.words, block.left_under = [], None
        else:
            block.line = block.line if words else line
            words.append(word)
            if word in ("(", "[", "{"):
                brackets.append(word)
            elif word in (")", "]", "}"):
                del brackets[-1:]
            ends_control = word == ")" and not brackets and words[0] in CONTROLS
            if ends_control or words in (["else"], ["do"], ["try"]):
                block.pending += (self._emit(),)

    def _opens_initializer(self, index: int) -> bool:
        depth = 0
        for position in range(index, len(self._tokens)):
            word = self._tokens[position][0]
            depth += (word == "{") - (word == "}")
            if word == ";" or not depth:
                break
        block = self._blocks[-1]
        if depth or not block.words:
            return False
        if block.brackets:
            return True
        words = bare(tuple(block.words))
        assigns = len(split(words, "=")) > 1 and "operator" not in words
        if assigns or words[:1] == ("return",):
            return True
        in_member_initializers = (")", ":") in itertools.pairwise(words) or ":" in words[-3:]
        if "(" in words:
            return in_member_initializers and is_name(words[-1])
        return not _TYPE_KEYWORDS & set(words)

    def _open_block(self) -> None:
        outer = self._blocks[-1]
        words = bare(tuple(outer.words))
        inner = _Block(outer.function, outer.class_name, outer.guards + outer.pending, outer.left_under)
        if _awaits_inline_block(words):
            outer.words += ("{", "}")
            self._blocks.append(inner)
            return
        if _is_type_head(words):
            names = [word for word in split(words, ":")[0] if is_name(word)]
            inner.class_name = "" if "namespace" in words else "".join(names[-1:])
            self._emit()
        elif "(" in words and words[0] not in CONTROLS and (not outer.function or _is_definition(words)):
            function = Function(self._take(), outer.class_name, self._passage.in_anonymous_namespace)
            self._code.functions.append(function)
            inner = _Block(function)
        elif words:
            inner.guards += (self._emit(),)
        outer.pending = ()
        self._blocks.append(inner)

    def _end_statement(self) -> None:
        block = self._blocks[-1]
        if block.words:
            first = "".join(bare(self._emit().words)[:1])
            always = all("".join(guard.words) in ("if(true)", "if(1)") for guard in block.pending)
            if block.function and always and block.left_under is None and _LEAVES.fullmatch(first):
                block.left_under = self._conditions
        block.pending = ()

    def _emit(self) -> Statement:
        block, statement = self._blocks[-1], self._take()
        left = block.left_under is not None and self._conditions[: len(block.left_under)] == block.left_under
        if not left and not any(_is_never_true(guard.words) for guard in statement.guards):
            self._code.statements.append(statement)
            for guard in statement.guards:
                guard.guarded.append(statement)
            if block.function:
                block.function.body.append(statement)
        return statement

    def _take(self) -> Statement:
        block = self._blocks[-1]
        words, block.words, block.brackets = tuple(block.words), [], []
        guards = block.guards + block.pending
        return Statement(self._path, block.line, words, block.function, guards, self._conditions)


def _lacks_semicolon(block: _Block, following: str) -> bool:
    """At the start of a line. This also parts a macro that needs no semicolon from what follows it."""
    if not block.words or block.brackets or not following.isidentifier() or following in _TRAILERS:
        return False
    last = block.words[-1]
    if len(block.words) == 1 and is_name(last):
        return last.isupper()
    if last == ")":
        return not following.isupper() or bool(block.function) or block.words[0].isupper()
    complete = "=" in block.words or block.words[0] == "return" or last == "++"
    return (
        bool(block.function)
        and complete
        and (is_name(last) or last[-1].isdigit() or last in ("]", "}", "++"))
    )


def _awaits_inline_block(words: Words) -> bool:
    """A lambda's body, or a block given to a macro: the statement goes on after it."""
    pairs = zip(("(", *words), words, (*words[1:], ""), strict=False)
    lambda_ = any(
        word == "[" and last in ("=", "(", ",", "{", "return") and following != "["
        for last, word, following in pairs
    )
    return lambda_ or words[-1:] in (("(",), (",",))


def _is_type_head(words: Words) -> bool:
    """Or a namespace's. `struct node *first(void)` is neither."""
    if _TYPE_KEYWORDS.isdisjoint(words):
        return False
    return words[-1] != ")" and not ("(" in words and words[-1] in _TRAILERS)


def _is_definition(words: Words) -> bool:
    """Inside a function, where a missing brace puts all that follow it, and `SECTION("a") {` is none."""
    return is_test_head(words) or declaration(words) is not None or (len(calls(words)) > 1 and ":" in words)


def _is_never_true(guard: Words) -> bool:
    condition = guard[guard.index("(") + 1 : -1] if guard[0] in ("if", "while") and "(" in guard else ()
    return len(split(condition, "||")) == 1 and any(
        term in (("0",), ("false",)) for term in split(condition, "&&")
    )
