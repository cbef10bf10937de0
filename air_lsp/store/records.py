"""What the store keeps about a turn."""

import json
import zlib
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from air_lsp.contracts.reports import Gate
from air_lsp.patch.changeset import ChangeSet

# A prepared fix is one that the editor made unasked.
TurnKind = Literal["fix", "prepared", "verify", "apply"]
TurnState = Literal["answered", "applied", "undone", "rejected"]

_T = TypeVar("_T")


class Turn(Struct, frozen=True):
    id: str
    kind: TurnKind
    status: str
    state: TurnState
    backup: str | None


class Proposal(Struct, frozen=True, kw_only=True):
    """A change that has been through the gates, and what they saw."""

    title: str
    summary: str
    changes: ChangeSet
    gates: tuple[Gate, ...]
    # The snapshot's index, and the build that was made of it.
    inputs: dict[str, tuple[str, str]]
    build_dir: str | None
    preset: str | None
    target: str | None
    also: str | None
    configuration: str
    integrity_waived: bool


def pack(value: Struct) -> bytes:
    # The standard `json`, because text may hold surrogates.
    return zlib.compress(json.dumps(msgspec.to_builtins(value)).encode(), level=1)


def unpack(data: bytes, kind: type[_T]) -> _T:
    return msgspec.convert(json.loads(zlib.decompress(data)), kind)
