"""What a reader finds in a test program's output."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

Status = Literal["passed", "failed", "skipped"]


class Case(Struct):
    name: str
    status: Status
    output: list[str] = []
    # The program ended while this one ran.
    is_cut_short: bool = False


class Reading(Struct):
    cases: list[Case] = []
    # The lines that are neither the framework's own nor those of a failed case.
    rest: list[str] = []
    # How many cases the program's summary counts. None if it did not get that far.
    total: int | None = None
    # Set if the output itself shows that cases were left out.
    shortfall: str = ""
    is_all_skipped: bool = False


class Framework(Struct, frozen=True, kw_only=True):
    """One whose programs can list their cases, and run some of them."""

    # A text that each of its programs holds.
    mark: str
    read: Callable[[Sequence[str]], Reading]
    list_options: tuple[str, ...]
    read_list: Callable[[Sequence[str]], list[str]]
    # The argument that runs only these cases.
    select: Callable[[Sequence[str]], str]
    # Otherwise it prints only the cases that go wrong.
    shows_passes: bool = False
    # Options that narrow a run and not its list.
    unlisted_filters: tuple[str, ...] = ()
