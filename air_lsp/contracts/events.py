"""What is recorded as having happened. Each event is stored with the rows that it changes."""

from msgspec import Struct


class ArtifactStored(Struct, frozen=True, tag="artifact.stored"):
    sha256: str
    label: str


class TurnRecorded(Struct, frozen=True, tag="turn.recorded"):
    turn: str
    kind: str
    status: str


class TurnMoved(Struct, frozen=True, tag="turn.moved"):
    """It was applied, undone or rejected."""

    turn: str
    state: str


Event = ArtifactStored | TurnRecorded | TurnMoved
