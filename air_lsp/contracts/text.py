"""Bytes become text, and text bytes, here and without loss."""

from collections.abc import Sequence

BOM = "\ufeff"


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """For a model or a screen, which take only valid Unicode."""
    return encode(text).decode("utf-8", "replace")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
