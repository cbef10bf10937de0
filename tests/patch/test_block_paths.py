import pytest

from air_lsp.patch.changeset import PatchRefused
from air_lsp.patch.read_patch import read_patch
from patch.checks import FakeFiles, block, cases, check_applied, check_refused

EDIT = block("a\n", "x\n")
CREATE = block("", "x\n")
FIRST = "one.h\n" + block("first\n", "1\n")

HEADINGS = [
    *("@", "./@", "/project/@", "File: @", "FILE: `@`", "**File:** `@`", "**File: @**", "Path: '@'"),
    *("Filename: @", "File 2: @", "**@**", "*@*", "`@`:", "**`@`**", "### @", "## 1. `@`", "- @", "📄 @"),
    *("// @", "// File: @", "# @", "/* @ */", "<!-- @ -->", "[@](@)", "[@]", "--- @ ---", "==> @ <=="),
    *("@:12", "@:12:3:", "@#L3-L4", "@ (new file)", "`@` (lines 3-4)", "@, line 3", "@ - the cause"),
    *('<file path="@">', "<path>@</path>", "*** Update File: @", "--- a/@\n+++ b/@", "File: @."),
    *("@\n\n```cpp", "```cpp\n@", "```\n@\n```\n```cpp", "```@", "```cpp:@", '```c++ title="@"', "~~~cpp @"),
    *("````markdown\n@\n```cpp", "### @\nIt is like other.h.", "@\n```cpp\n// other.h\nint a;\n```\nSo:"),
    *("In `@`, change this:", "Now update @ to match other.h:", "Edit @", "Here is the fix for **@**:"),
]


@pytest.mark.parametrize("heading", HEADINGS)
def test_ways_to_name_a_file(heading):
    heading = heading.replace("@", "src/my_file.c")
    check_applied({"src/my_file.c": "a\n", "other.h": "a\n"}, f"{heading}\n{EDIT}", {"src/my_file.c": "x\n"})
    check_applied({"other.h": "a\n"}, f"{heading}\n{CREATE}", {"src/my_file.c": "x\n"})


@cases(
    "heading, path",
    {
        "git's prefix": ("b/src/f.c", "src/f.c"),
        "a real folder called a": ("a/f.c", "a/f.c"),
        "backslashes": ("src\\f.c", "src/f.c"),
        "Markdown escapes": ("my\\_f.c", "my_f.c"),
        "spaces": ("Source Files/main window.c", "Source Files/main window.c"),
        "spaces and small words": ("docs/how to fix.txt", "docs/how to fix.txt"),
        "brackets": ("copy (2).c", "copy (2).c"),
        "no suffix": ("Makefile", "Makefile"),
        "any word": ("configure", "configure"),
        "a dot file": (".clang-format", ".clang-format"),
        "a short sentence": ("Widen src/f.c", "src/f.c"),
    },
)
def test_spellings(heading, path):
    check_applied({"f.c": "a\n", path: "a\n"}, f"{heading}\n{EDIT}", {path: "x\n"})


@cases(
    "prose, path",
    {
        "nothing": ("```\n\n```cpp", "one.h"),
        "a word": ("Next:", "one.h"),
        "a member": ("Change box.widht to `box.width`:", "one.h"),
        "another file in passing": ("Use the type declared in three.h:", "one.h"),
        "another file as the place": ("Do the same in two.h:", "two.h"),
    },
)
def test_prose_between_blocks(prose, path):
    files = {"one.h": "first\na\n", "two.h": "a\n", "three.h": "b\n"}
    expected = {"one.h": "1\nx\n"} if path == "one.h" else {"one.h": "1\na\n", path: "x\n"}
    check_applied(files, f"{FIRST}{prose}\n{EDIT}", expected)


@cases(
    "reply, reason",
    {
        "no name": (f"Try this:\n{EDIT}", "names no file"),
        "no name to create": (f"Try this:\n{CREATE}", "which file to create"),
        "two names": (f"Both one.h and two.h have it.\n{EDIT}", "one.h or two.h"),
        "a wrong name is not the last one": (f"{FIRST}Then, in tow.h:\n{EDIT}", "no such file"),
        "a wrong folder": (f"src/two.h\n{EDIT}", "no such file"),
        "the parent": (f"../two.h\n{EDIT}", "outside"),
        "the parent, in prose": (f"{FIRST}Then, in ../two.h:\n{EDIT}", "outside"),
        "the parent, on Windows": (f"..\\new.h\n{CREATE}", "outside"),
        "absolute": (f"File: /two.h\n{EDIT}", "outside"),
        "home": (f"File: ~/new.h\n{CREATE}", "outside"),
        "a drive": (f"File: C:\\new.h\n{CREATE}", "outside"),
        "git's own": (f"File: .git/hooks/pre-commit\n{CREATE}", "outside"),
    },
)
def test_refused(reply, reason):
    check_refused({"one.h": "first\na\n", "two.h": "a\n"}, reply, reason)


def test_deleting_a_link_does_not_delete_its_target():
    with pytest.raises(PatchRefused, match="through a link"):
        read_patch("link.h\n" + block("a\n", ""), FakeFiles({"real.h": "a\n"}, {"link.h": "real.h"}))
