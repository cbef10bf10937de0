"""A lost bracket or semicolon changes how all that follows it reads, so it is put right before comparing."""

import re
from difflib import SequenceMatcher

from air_cpp.integrity.tokens import tokenize

_PUNCTUATION = frozenset("(){}[];,")


def with_punctuation_of(repaired: str, broken: str) -> str:
    """The broken text, with those of the repair's edits that change nothing but punctuation."""
    if _balance(broken) == _balance(repaired):
        return broken
    old, new = broken.split("\n"), repaired.split("\n")
    start = _shared_length(old, new)
    shared_end = _shared_length(old[start:][::-1], new[start:][::-1])
    middles = old[start : len(old) - shared_end], new[start : len(new) - shared_end]
    lines = old[:start]
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, *middles).get_opcodes():
        were, are = middles[0][old_start:old_end], middles[1][new_start:new_end]
        if tag == "equal":
            lines += were
        elif len(were) == len(are):
            lines += [b if _is_repunctuated(a, b) else a for a, b in zip(were, are, strict=True)]
        else:
            lines += are if _is_repunctuated("\n".join(were), "\n".join(are)) else were
    return "\n".join(lines + old[len(old) - shared_end :])


def _balance(text: str) -> tuple[int, ...]:
    unclosed = (text.count(opening) - text.count(closing) for opening, closing in ("()", "{}", "[]"))
    return (*unclosed, text.count(";"), text.count(","), text.count('"') % 2)


def _shared_length(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _is_repunctuated(old: str, new: str) -> bool:
    # Half of a block comment cannot be judged from its own line.
    if _balance(old) == _balance(new) or re.findall(r"/\*|\*/", old) != re.findall(r"/\*|\*/", new):
        return False
    if old.count('"') % 2:
        return old.replace('"', "") == new.replace('"', "")
    before, after = (
        [word for word, _ in tokenize(text, 0) if word not in _PUNCTUATION] for text in (old, new)
    )
    return before == after
