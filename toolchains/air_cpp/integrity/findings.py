"""How a finding is worded."""

from typing import Protocol

from air_cpp.integrity.statements import Statement
from air_lsp.api import Finding, FindingKind


class Place(Protocol):
    """What a change takes away has its line before the change; anything else, its line after."""

    @property
    def path(self) -> str: ...

    @property
    def line(self) -> int: ...


def certainty(place: Place, what: str) -> Finding:
    return finding(place, what, certain=True)


def suspicion(place: Place, what: str) -> Finding:
    return finding(place, what, certain=False)


def finding(place: Place, what: str, *, certain: bool, kind: FindingKind = "plain") -> Finding:
    return Finding(place.path, f"Line {place.line}: {what}.", certain, kind)


def give_up(
    old: Statement, what: str, *, certain: bool, kind: FindingKind = "build", last: int = 0
) -> Finding:
    """Of old code, which counts in full only if the compiler objected to it or to what guards it."""
    first = min(statement.line for statement in (old, *old.guards))
    body = old.function.body if old.function else []
    following = (statement.line - 1 for statement in body if statement.line > old.line)
    lines = first, last or next(following, old.line + 2)
    return Finding(old.path, f"Line {old.line}: {what}.", certain, kind, lines)
