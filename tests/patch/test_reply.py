from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from air_lsp.patch.readings import Reading
from air_lsp.patch.reply import Malformed, Patch, ReplyParser, Text, join_text, parse_reply
from patch.checks import block, cases, repeatable, texts

BLOCK = block("a\n", "b\n")
PIECES = [
    *(BLOCK, "<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE", "------- SEARCH\r\n", "+++++++ REPLACE\n"),
    *("<", "<<<", "-", ">", " SEA", " ", "\n", "\r", "\ufeff", "text", "File: a.h\n", "```cpp\n", "```\n"),
    *("<think>", "</think>\n"),
]


def test_items():
    assert parse_reply(f"Why.\nFile: a.h\nHow.\n```cpp\n{BLOCK}```\nDone") == [
        Text("Why.\nFile: a.h\nHow.\n```cpp\n"),
        Patch(BLOCK, "a.h", "How.\n", (Reading(("a",), ("b",)),)),
        Text("```\nDone"),
    ]


@cases(
    "reply, kinds",
    {
        "nothing": ("", []),
        "rules and conflicts": ("---\n=======\n<<<<<<< HEAD\n>>>>>>> replace-all\n-------", [Text]),
        "no final newline": (BLOCK.rstrip(), [Patch]),
        "no divider": ("<<<<<<< SEARCH\na\n>>>>>>> REPLACE\n", [Malformed]),
        "no closer": (f"<<<<<<< SEARCH\na\n=======\n{BLOCK}", [Malformed, Patch]),
        "no opener": ("a\n=======\nb\n>>>>>>> REPLACE\n", [Text, Malformed]),
        "cut in the closer": (BLOCK[:-4], [Malformed]),
        "cut in the opener": (f"{BLOCK}<<<<<<< SEA", [Patch, Malformed]),
        "cut after a fence": (f"{BLOCK}```\nb.h\n```cpp\n", [Patch, Text, Malformed]),
        "cut after a name": (f"{BLOCK}\nFile: b.h\n", [Patch, Text, Malformed]),
        "a fence left open": (f"```cpp\n{BLOCK}", [Text, Patch]),
        "a draft in a thought": (f"<think>\n{BLOCK}</think>\n{BLOCK}", [Text, Patch]),
    },
)
def test_kinds(reply, kinds):
    assert [type(item) for item in parse_reply(reply)] == kinds


def test_prose_is_handed_on_at_once_and_a_possible_marker_waits():
    parser = ReplyParser()
    assert [parser.feed(chunk) for chunk in ("The ", "fix\n-", " item\n<<<", "<<<< SEARCH\n")] == [
        [Text("The ")],
        [Text("fix\n")],
        [Text("- item\n")],
        [],
    ]


@repeatable
@given(texts(PIECES), st.sets(st.integers(0, 300)))
def test_chunking_changes_nothing_and_loses_nothing(reply, cuts):
    whole = parse_reply(reply)
    assert "".join(item.raw for item in whole) == reply
    for bounds in (sorted({0, *cuts, len(reply)}), range(len(reply) + 1)):
        parser = ReplyParser()
        items = [item for start, stop in pairwise(bounds) for item in parser.feed(reply[start:stop])]
        assert join_text(items + parser.close()) == whole
