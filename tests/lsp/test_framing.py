import pytest
from hypothesis import given
from hypothesis import strategies as st

from air_lsp.contracts.framing import BadFrame, FrameReader, frame


def read(stream, size):
    reader = FrameReader()
    return [
        item for start in range(0, len(stream), size) for item in reader.feed(stream[start : start + size])
    ]


@given(st.lists(st.binary() | st.just(frame(b"nested"))), st.integers(1, 100))
def test_bodies_come_back_whatever_the_pieces(bodies, size):
    assert read(b"".join(map(frame, bodies)), size) == bodies


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    "header",
    [
        b"content-length:2\r\n\r\n",
        b"Content-Length: 2\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n",
        b"Content-Type: application/vscode-jsonrpc\r\nContent-Length: 2\r\n\r\n",
        b"\r\nContent-Length: 2\r\n\r\n",
    ],
)
def test_header_variants(header, size):
    assert read(header + b"{}", size) == [b"{}"]


@pytest.mark.parametrize("size", [1, 7, 100_000])
@pytest.mark.parametrize(
    "garbage",
    [
        b"hello\n",
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: -2\r\n\r\n{}",
        b"Content-Length: 99999999999\r\n\r\n{}",
        b"\xff\x00" * 3000,
    ],
    ids=["text", "word", "negative", "huge", "flood"],
)
def test_garbage_is_reported_once_and_skipped(garbage, size):
    first, bad, last = read(frame(b"1") + garbage + frame(b"2"), size)
    assert (first, last) == (b"1", b"2")
    assert isinstance(bad, BadFrame)
    assert "Content-Length" in bad.reason


def test_a_bad_header_is_reported_without_waiting_for_more():
    assert FrameReader().feed(b"Length: 2\r\n\r\n") == [
        BadFrame("expected a Content-Length header but got 'Length: 2'")
    ]
