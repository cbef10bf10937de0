"""Which breaks a run makes, and in what order."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from operators import cmake, declarations, linking, names, unfinished, werror
from sources import Break, Operator, Sources

KINDS = {
    "names": names.SLOTS,
    "declarations": declarations.SLOTS,
    "linking": linking.SLOTS,
    "cmake": cmake.SLOTS,
    "werror": werror.SLOTS,
    "unfinished": unfinished.SLOTS,
}


@dataclass(frozen=True)
class Slot:
    name: str
    kind: str
    operator: Operator
    area: str

    def draws(self, sources: Sources, seed: int) -> Iterator[Break]:
        """Seeded by name, so that a break is the same whatever else is run."""
        return self.operator(sources, self.area, Random(f"{seed}/{self.name}"))


def slots() -> list[Slot]:
    """The kinds take turns, so that an interrupted run is representative."""
    return [
        Slot(f"{kind}/{name}-{area}", kind, operator, area)
        for turn in range(max(map(len, KINDS.values())))
        for kind, listed in KINDS.items()
        for name, operator, area in listed[turn : turn + 1]
    ]
