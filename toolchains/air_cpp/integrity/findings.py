"""How a finding is worded."""

from typing import Protocol

from air_lsp.api import Finding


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


def finding(place: Place, what: str, *, certain: bool) -> Finding:
    return Finding(place.path, f"Line {place.line}: {what}.", certain)
