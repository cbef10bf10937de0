"""A model, as the layers above see it."""

from collections.abc import AsyncIterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from air_lsp.contracts.errors import AirError


class ModelError(AirError):
    """The call failed, or its reply is not whole."""


class Message(Struct, frozen=True):
    role: Literal["user", "assistant"]
    text: str


class Model(Protocol):
    name: str

    def stream(self, system: str, messages: Sequence[Message]) -> AsyncIterator[str]:
        """The reply's text as it comes. Raises ModelError after the last of a reply that was cut short."""
