import pytest
from hypothesis import given
from hypothesis import strategies as st

from air_lsp.patch.changeset import PatchRefused
from air_lsp.patch.read_patch import read_patch
from patch.checks import FakeFiles, block, cases, check_applied, check_refused, repeatable, texts

CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"

BYTES = {
    "CRLF": ("a\r\nb\r\n", "a\n", "a\nx\n", "a\r\nx\r\nb\r\n"),
    "mixed ends": ("a\r\nb\nc\r\n", "a\nb\nc\n", "A\nb\nx\nc\n", "A\r\nb\nx\nc\r\n"),
    "CR": ("a\rb\r", "a\n", "a\nx\n", "a\rx\rb\r"),
    "BOM": ("\ufeffa\n", "a\n", "x\na\n", "\ufeffx\na\n"),
    "BOM quoted": ("\ufeffa\n", "\ufeffa\n", "\ufeffx\n", "\ufeffx\n"),
    "form feed": ("a\u2028b\n\f\nb\n", "b\n", "x\n", "a\u2028b\n\f\nx\n"),
    "open last line changed": ("a\nb", "b\n", "x\n", "a\nx"),
    "open last line followed": ("a\r\nb", "b\n", "b\nx\n", "a\r\nb\r\nx"),
    "open last line removed": ("a\nb", "b\n", "", "a\n"),
    "bad bytes as shown": ("a // \udce9\n", "a // \ufffd\n", "x // \ufffd\n", "x // \udce9\n"),
    "backslashes": ("a\n", "a\n", "\\1 $& \\\n", "\\1 $& \\\n"),
    "created": (None, "", "x\n", "x\n"),
    "created empty": (None, "", "", ""),
    "blank file filled": ("\ufeff \r\n", "\n", "x\n", "\ufeffx\r\n"),
    "deleted": ("a\nb\n\n", "a\nb\n", "", None),
}
WHITESPACE = {
    "exact first": ("  a\n    a\n", "    a\n", "    x\n", "  a\n    x\n"),
    "only indentation changes": ("  a\n", "  a\n", "\ta\n", "\ta\n"),
    "trailing spaces stay": ("a  \nb\n", "a\nb \n", "a\nx\n", "a  \nx\n"),
    "inner spaces stay": ("int   a;\nb\n", "int a;\nb\n", "int a;\nx\n", "int   a;\nx\n"),
    "blank line left out": ("a\n\nb\n", "a\nb\n", "A\nB\n", "A\n\nB\n"),
    "blank line invented": ("a\nb\n", "a\n\nb\n", "a\n\nx\n", "a\nx\n"),
    "blank edges": ("a\nb\nc\n", "\nb\n\n", "\nx\n\n", "a\nx\nc\n"),
    "to tabs": ("\ta\n", "    a\n", "    if {\n        a\n    }\n", "\tif {\n\t\ta\n\t}\n"),
    "two spaces to tabs": ("\t\ta\n", "    a\n", "    if {\n      a\n    }\n", "\t\tif {\n\t\t\ta\n\t\t}\n"),
    "from tabs": ("f {\n  a\n}\n", "\ta\n", "\tif {\n\t\ta\n\t}\n", "f {\n  if {\n    a\n  }\n}\n"),
    "four to two": (
        "f {\n  a\n}\n",
        "    a\n",
        "    if {\n        a\n    }\n",
        "f {\n  if {\n    a\n  }\n}\n",
    ),
    "dedented": ("f {\n  a\n}\n", "a\n", "if {\n  a\n\n}\n", "f {\n  if {\n    a\n\n  }\n}\n"),
    "over-indented": ("a\n", "    a\n", "    a\n    x\n", "a\nx\n"),
    "first line stripped": ("  f {\n    a\n", "f {\n    a\n", "f {\n    a\n    x\n", "  f {\n    a\n    x\n"),
    "shallower": ("\t\ta\n", "        a\n", "        a\n    }\n#endif\n", "\t\ta\n\t}\n#endif\n"),
    "aligned": ("f {\n  a\n", "    a\n", "    call(x,\n         y)\n", "f {\n  call(x,\n       y)\n"),
}
PARTS = {
    "a word": ("  b.widht * 2;\n", "widht\n", "width\n", "  b.width * 2;\n"),
    "whole line first": ("a = 1;\nint a = 1;\n", "a = 1;\n", "x;\n", "x;\nint a = 1;\n"),
    "ragged ends": ("x = f(a,\n  b) + 1;\n", "f(a,\n  b)\n", "g(a,\n  c)\n", "x = g(a,\n  c) + 1;\n"),
    "comment left out": ("  a();  // \udcb2\n", "a();\n", "a();\nx();\n", "  a();  // \udcb2\n  x();\n"),
}
CONTENT = {
    "a conflict": (f"{CONFLICT}c\n", CONFLICT, "b\n", "b\nc\n"),
    "one side of a conflict": (CONFLICT, "a\n", "x\n", CONFLICT.replace("a\n", "x\n")),
    "a banner": ("a\n", "a\n", "/*\nA\n=======\n*/\n", "/*\nA\n=======\n*/\n"),
    "a banner in a new file": (None, "", "A\n=======\nb\n", "A\n=======\nb\n"),
    "a shorter rule": ("A\n=====\nb\n", "A\n=====\nb\n", "A\n=====\nx\n", "A\n=====\nx\n"),
    "fenced halves": ("a\n", "```cpp\na\n```\n", "```cpp\nx\n```\n", "x\n"),
    "a quoted diff": ("a\n", "a\n", "--- a\n+++ b\n@@ -1 +1 @@\n", "--- a\n+++ b\n@@ -1 +1 @@\n"),
    "real dots": (
        "a\n",
        "a\n",
        "catch (...) {\n// Wait for more...\n",
        "catch (...) {\n// Wait for more...\n",
    ),
}


@cases("before, search, replace, after", BYTES | WHITESPACE | PARTS | CONTENT)
def test_applied(before, search, replace, after):
    check_applied({"f.c": before}, f"f.c\n{block(search, replace)}", {"f.c": after})


@cases(
    "before, search, replace, reason",
    {
        "twice": ("a\nb\na\n", "a\n", "x\n", "2 places, at lines 1, 3"),
        "overlapping itself": ("a\na\na\n", "a\na\n", "x\n", "2 places"),
        "twice loosely": ("a \n\ta\n", "a\n", "x\n", "2 places"),
        "twice in part": ("f(a, a);\n", "a\n", "x\n", "2 places"),
        "invented middle": ("a\nb\nc\n", "a\nq\nc\n", "x\n", "no line `q`. The nearest lines are 1 to 3"),
        "spaces in a string": ('f("a  b");\n', 'f("a b");\n', "x\n", "does not match"),
        "part of a word": ("max = 1;\n", "x = 1;\n", "x = 2;\n", "does not match"),
        "part of a number": ("x = 1.5;\n", "x = 1\n", "x = 2\n", "does not match"),
        "commented out": ("// a();\n", "a();\n", "x();\n", "does not match"),
        "not the line it claims": ("  long int a;\n", "  int a;\n", "  char a;\n", "does not match"),
        "lines into half a line": ("if (c) a();\n", "a();\n", "a();\nx();\n", "does not match"),
        "comment over the rest": ("a(); b();\n", "a();\n", "x(); // why\n", "does not match"),
        "the rest of the line twice": ("return a + 1;\n", "a\n", "return b + 1;\n", "does not match"),
        "already made": ("return a;\n", "return a\n", "return a;\n", "already at line 1"),
        "no effect": ("  a\n", "a\n", "a\n", "changes nothing"),
        "no file": (None, "a\n", "x\n", "no such file"),
        "created again": ("a\n", "", "x\n", "this one exists"),
        "dots in SEARCH": ("a\nb\nc\n", "a\n...\nc\n", "x\n", "cannot skip lines"),
        "dots in REPLACE": ("a\nb\n", "a\nb\n", "x\n// ... existing code ...\n", "Write them all out"),
        "words for dots": ("a\nb\n", "a\nb\n", "x\n/* rest of the function unchanged */\n", "all out"),
        "misquoted conflict": (CONFLICT, CONFLICT.replace("b\n", "q\n"), "x\n", "does not match"),
        "second divider": ("a\n", "a\n", "x;\n=======\n", "stray ======="),
        "early fence": ("a\n", "a\n", "x\n```\n", "stray ```"),
        "flattened": ("f {\n  a\n}\n", "f {\na\n}\n", "f {\nx\na\n}\n", "depth"),
        "bad bytes lost": ("a \udce9\n", "a \ufffd\n", "a \ufffd\ufffd\n", "not UTF-8"),
    },
)
def test_refused(before, search, replace, reason):
    check_refused({"f.c": before}, f"f.c\n{block(search, replace)}", reason)


@pytest.mark.parametrize(
    "reply",
    [
        "f.c\n<<<<< SEARCH \na\n===== \nx\n>>>>> REPLACE \n",
        "f.c\n<<<<<<<SEARCH>\na\n========\nx\n>>>>>>>>REPLACE```",
        "f.c\n<<<<<<< search\na\n=======\nx\n>>>>>>> replace\n",
        "f.c\n<<<<<<< ORIGINAL\na\n=======\nx\n>>>>>>> UPDATED\n",
        "f.c\n------- SEARCH\na\n=======\nx\n+++++++ REPLACE\n",
        "f.c\n<<<<<<< SEARCH\n:start_line:1\n-------\na\n=======\nx\n>>>>>>> REPLACE\n",
        "<<<<<<< SEARCH f.c\na\n=======\nx\n>>>>>>> REPLACE f.c\n",
        "\ufefff.c\r\n<<<<<<< SEARCH\r\na\r\n=======\r\nx\r\n>>>>>>> REPLACE\r\n",
        "1. f.c\n   <<<<<<< SEARCH\n   a\n   =======\n   x\n   >>>>>>> REPLACE\n",
    ],
)
def test_markers(reply):
    check_applied({"f.c": "a\n"}, reply, {"f.c": "x\n"})


def test_markdown_keeps_its_fences():
    reply = "a.md\n````\n" + block("```\na\n```\n", "```sh\nx\n```\n") + "````\n"
    check_applied({"a.md": "```\na\n```\n"}, reply, {"a.md": "```sh\nx\n```\n"})


def test_a_block_sees_what_the_earlier_ones_wrote():
    check_applied({}, "f.c\n" + block("", "a\n") + block("a\n", "x\n"), {"f.c": "x\n"})


@cases(
    "rest, reason",
    {
        "cut off": ("<<<<<<< SEARCH\nb\n=======\ny", "Block 2: A block is cut off"),
        "wrong": (block("q\n", "y\n"), "Block 2 (f.c): SEARCH does not match"),
        "idle": (block("b\n", "b\n"), "Block 2 (f.c): It changes nothing"),
        "repeated": (block("a\n", "a\nx\n"), "repeats an earlier block"),
        "undone": (block("x\n", ""), "every file ends as it began"),
        "a diff as well": ("--- f.c\n+++ f.c\n@@ -2 +2 @@\n-b\n+y\n", "mixes"),
        "file and folder": (f"d/e.c\n{block('', '')}File: d\n{block('', '')}", "both a file"),
    },
)
def test_one_bad_block_refuses_all(rest, reason):
    check_refused({"f.c": "a\nb\n"}, "f.c\n" + block("a\n", "a\nx\n") + rest, reason)


def test_code_without_a_block_is_answered_with_the_form():
    check_refused({"f.c": "a\n"}, "f.c\n```cpp\nx\n```\n", "<<<<<<< SEARCH")


@repeatable
@given(texts(), st.sampled_from(["", "  ", "\t"]), st.sampled_from(["\n", "\r\n"]), texts())
def test_bytes_outside_the_edit_never_change(above, indent, end, below):
    before = f"{above}\n{indent}old();{end}{below}"
    check_applied(
        {"f.c": before}, "f.c\n" + block("old();\n", "new();\n"), {"f.c": before.replace("old", "new")}
    )


@repeatable
@given(
    st.lists(texts(["a\n", "  a\n", "\tb\n", "\n", "a b\n", "=======\n", "\r\n"], 4), min_size=3, max_size=3)
)
def test_any_block_is_refused_or_leaves_the_rest_alone(parts):
    middle, search, replace = parts
    try:
        (change,) = read_patch(f"f.c\n{block(search, replace)}", FakeFiles({"f.c": f"1\n{middle}2"}))
    except PatchRefused as refusal:
        assert str(refusal).startswith("Block 1 (f.c): ")
    else:
        assert (change.after[:2], change.after[-2:]) == ("1\n", "\n2")
