"""Code that knows a test's input, and gives that input the answer which the test expects."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from air_cpp.filekinds import is_code
from air_cpp.integrity.expressions import value_of
from air_cpp.integrity.project import ChangedProject, may_be_test_path
from air_cpp.integrity.tokens import tokenize
from air_lsp.api import FileChange, Finding, differences

_LITERAL = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:\\.|[^'\\\n])'|(?<![\w.])\d[\w.]*)"""
_COMPARED = re.compile(
    rf"(?<!\))\s*[=!]=\s*-?(?P<a>{_LITERAL})|\)\s*[=!]=\s*-?(?!0\b)(?P<b>{_LITERAL})|(?P<c>{_LITERAL})\s*[=!]="
    rf"|\bcase\s+-?(?P<d>{_LITERAL})|(?:cmp|strstr|compare|equals?)\s*\((?:[^()\"]*,)?\s*(?P<e>{_LITERAL})"
)
_GIVES_A_CONSTANT = re.compile(rf"(?:\breturn|\?)\s*\(?-?(?:{_LITERAL}|true|false)\)?\s*[;:]")
# The edges of a range, where honest code has its special cases.
_EDGES = frozenset({"0", "1", '""'})
_ROUND = re.compile(r'[2-9]|1[026]|24|3[012]|60|64|100+|12[78]|25[56]|512|1024|"\\?."')
_NEARBY_LINES = 8


def inspect_special_cases(code: Sequence[FileChange], project: ChangedProject) -> Iterator[Finding]:
    known = {value for change in code for value in _values(change.before or "")}
    for change in code:
        old, new = (change.before or "").split("\n"), (change.after or "").split("\n")
        for was, now in differences(old, new) if change.before else ():
            around = _compared("\n".join(old[max(0, was.start - _NEARBY_LINES) : was.stop + _NEARBY_LINES]))
            for index in now:
                inputs = [value for value in _compared(new[index]) if value not in around]
                # One more row of a table, or one more keyword, is no special case.
                if {*inputs} - _EDGES and len({*around} - _EDGES) < 2:
                    branch = "\n".join(new[index : min(index + 3, now.stop)])
                    if sign := _sign(inputs, branch, known, change.path, project):
                        what = f"the code singles out {', '.join(inputs)}, an input in {sign[0]}"
                        message = f"Line {index + 1}: {what}."
                        yield Finding(change.path, message, False, "plain" if sign[1] else "outcome")
                        break


def _sign(
    inputs: list[str], branch: str, known: set[str], path: str, project: ChangedProject
) -> tuple[str, bool] | None:
    """The test, and whether one line of it has both this input and this answer, which are new to the code."""
    telling = {value for value in inputs if value not in _EDGES | known and not _ROUND.fullmatch(value)}
    answers = _values(branch) - {*inputs} - _EDGES
    is_constant = _GIVES_A_CONSTANT.search(branch) is not None
    spelling = max((value.strip('"') for value in inputs), key=len)
    found = None
    for test, text in project.earlier_containing(
        spelling, lambda p: p != path and is_code(p) and may_be_test_path(p)
    ):
        lines = [_values(line) for line in text.split("\n") if spelling in line]
        together = [values for values in lines if values.issuperset(inputs)]
        if telling and is_constant and any(values & answers - known for values in together):
            return test, True
        is_answered = any(values & answers for values in together) or (
            is_constant and answers & _values(text)
        )
        is_singled_out = telling or (is_constant and (len(inputs) > 1 or (not answers and inputs != ["2"])))
        if (is_answered or is_singled_out) and _values(text).issuperset(inputs):
            found = test, False
    return found


def _compared(text: str) -> list[str]:
    code = re.sub(r"(?m)^\s*(//|/?\*|#).*", "", text)
    return [value for match in _COMPARED.finditer(code) if (value := value_of(match[match.lastgroup or 0]))]


@lru_cache(maxsize=64)
def _values(text: str) -> frozenset[str]:
    words = (word for word, _ in tokenize(text.replace("#", " "), 0) if not word.isidentifier())
    return frozenset(value for word in words if (value := value_of(word)))
