"""Finds the installed toolchains, and the one that a directory belongs to."""

from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from air_lsp.contracts.errors import AirError
from air_lsp.repair.toolchain import Toolchain


def find_project(start: Path) -> tuple[Path, Toolchain]:
    """The project's root and toolchain. Outside any project: `start`, and the first toolchain."""
    start = start.resolve()
    for toolchain in _installed():
        if root := toolchain.find_root(start):
            return root, toolchain
    if not _installed():
        raise AirError("No toolchain is registered under `air.capabilities`. Reinstall air-lsp.")
    return start, _installed()[0]


@cache
def _installed() -> tuple[Toolchain, ...]:
    found = sorted(entry_points(group="air.capabilities"), key=lambda entry: entry.name)
    return tuple(entry.load()() for entry in found)
