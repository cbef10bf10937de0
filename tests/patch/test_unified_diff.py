import subprocess
import textwrap

import pytest

from air_lsp.contracts.text import decode
from air_lsp.patch.changeset import FileChange
from air_lsp.patch.read_patch import read_patch
from patch.checks import FakeFiles, cases, check_applied, check_refused
from support.projects import commit, sh, write

NAMES = "--- a/f.c\n+++ b/f.c\n"
GIT = "diff --git a/f.c b/f.c\n"
HUNK = "@@ -1,4 +1,5 @@\n a\n \n-b\n+x\n+y\n \n"
DIFF = GIT + NAMES + HUNK
OPEN_END = "\\ No newline at end of file\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@cases(
    "patch",
    {
        "clean": DIFF,
        "BOM": "\ufeff" + NAMES + HUNK,
        "CRLF throughout": DIFF.replace("\n", "\r\n"),
        "made from a CRLF file": GIT + NAMES + "@@ -1,4 +1,5 @@\n a\r\n \r\n-b\r\n+x\r\n+y\r\n \r\n",
        "UTF-16": decode(DIFF.encode("utf-16")),
        "blank context stripped": DIFF.replace("\n \n", "\n\n"),
        "end trimmed": DIFF.rstrip(),
        "in prose": f"Here:\n\n```diff\n{DIFF}```\n- It builds.\n",
        "before a list": f"{DIFF}\n- It builds.\n",
        "in a list": "1. Here:\n" + textwrap.indent(f"```diff\n{DIFF}```\n", "   "),
        "wrong line": DIFF.replace("-1,4 +1,5", "-70,4 +70,5"),
        "no numbers": f"```\n{NAMES}@@ ... @@\n-b\n+x\n+y\n```\n",
        "no prefixes": f"--- f.c\n+++ f.c\n{HUNK}",
        "other prefixes": DIFF.replace("a/", "i/").replace("b/", "w/"),
        "a backup": f"--- f.c.orig\t2024-01-01 10:00:00\n+++ f.c  2024-01-01 10:00:01\n{HUNK}",
        "a new copy": f"--- f.c\n+++ /tmp/fixed.c\n{HUNK}",
        "two trees": f"diff -ru old/f.c new/f.c\n--- old/f.c\n+++ new/f.c\n{HUNK}",
    },
)
def test_every_form_gives_the_same_result(patch, end):
    check_applied(
        {"f.c": "a\n\nb\n\n".replace("\n", end)}, patch, {"f.c": "a\n\nx\ny\n\n".replace("\n", end)}
    )


@cases(
    "before, hunks, after",
    {
        "the line decides": ("a\nb\na\n", "@@ -3 +3 @@\n-a\n+x\n", "a\nb\nx\n"),
        "drift carries on": (
            "0\na\nb\nc\nb\n",
            "@@ -1 +1 @@\n-a\n+x\n@@ -4 +4 @@\n-b\n+y\n",
            "0\nx\nb\nc\ny\n",
        ),
        "out of order": ("a\nb\n", "@@ -2 +2 @@\n-b\n+y\n\n@@ -1 +1 @@\n-a\n+x\n", "x\ny\n"),
        "no context": ("a\nb\n", "@@ -1,0 +2 @@\n+x\n", "a\nx\nb\n"),
        "lines like headers": ("-- a\n", "@@ -1 +1 @@\n--- a\n+++ b\n", "++ b\n"),
        "markers as context": (
            "<<<<<<< SEARCH\n",
            "@@ -1 +1,2 @@\n <<<<<<< SEARCH\n+x\n",
            "<<<<<<< SEARCH\nx\n",
        ),
        "trailing spaces stay": ("a \nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n+x\n", "a \nx\n"),
        "BOM not quoted": ("\ufeffa\n", "@@ -1 +1,2 @@\n+x\n a\n", "\ufeffx\na\n"),
        "BOM only quoted": ("a\n", "@@ -1 +1 @@\n-\ufeffa\n+\ufeffx\n", "x\n"),
        "newline added": ("a", f"@@ -1 +1 @@\n-a\n{OPEN_END}+a\n", "a\n"),
        "newline removed": ("a\n", "@@ -1 +1 @@\n-a\n+a\n\\ Kein Zeilenumbruch\n", "a"),
        "marker forgotten": ("a\r\nb", "@@ -2 +2,2 @@\n b\n+x\n", "a\r\nb\r\nx"),
        "patch without a last newline": ("a\n", "@@ -1 +1 @@\n-a\n+x", "x\n"),
        "emptied": ("a\n", "@@ -1 +0,0 @@\n-a\n", ""),
    },
)
def test_hunks(before, hunks, after):
    check_applied({"f.c": before}, NAMES + hunks, {"f.c": after})


@cases(
    "patch, reason",
    {
        "counts too small": (NAMES + "@@ -2 +2 @@\n-b\n+x\n+y\n", "more lines than its header"),
        "counts end before a blank": (NAMES + "@@ -2 +2 @@\n-b\n+x\n\n-a\n", "more lines than its header"),
        "cut off": (NAMES + "@@ -2 +2,2 @@\n-b\n+x\n", "fewer lines than its header"),
        "cut off in context": (NAMES + "@@ -2,2 +2,2 @@\n-b\n+x\n", "do not match"),
        "cut off in a line": (f"```diff\n{NAMES}@@ -2 +2 @@\n-b\n+x", "cut off"),
        "cut off without counts": (NAMES + "@@\n-b\n", "cut off"),
        "cut off after the header": (GIT + NAMES, "no hunk"),
        "new file cut off": (GIT + "new file mode 100644\nindex 0000000..587be6b\n", "no hunk"),
        "context without its space": (NAMES + "@@\n-a\n+x\nb\n-a\n+y\n", "must begin with a space"),
        "no header": ("@@ -2 +2 @@\n-b\n+x\n", "has no `--- a/PATH`"),
        "ambiguous": (NAMES + "@@ -9 +9 @@\n-a\n+x\n", "2 places, at lines 1, 3"),
        "absent": (NAMES + "@@ -1,2 +1 @@\n a\n-q\n", "nearest lines are 1 to 3:\n```\na\nb\na\n```"),
        "overlapping": (NAMES + "@@ -2 +2 @@\n-b\n+x\n" * 2, "overlaps"),
        "applied before": (NAMES + "@@ -1 +1,2 @@\n a\n+b\n", "already there"),
        "no effect": (NAMES + "@@ -2 +2 @@\n-b\n+b\n", "changes nothing"),
        "no file": ("--- a/g.c\n+++ b/g.c\n" + HUNK, "no such file"),
        "outside": ("--- a/../f.c\n+++ b/../f.c\n" + HUNK, "outside"),
        "two names": ("--- a/f.c\n+++ b/g.c\n" + HUNK, "both f.c and g.c"),
        "created again": ("--- /dev/null\n+++ b/f.c\n@@ -0,0 +1 @@\n+x\n", "which exists"),
        "deleted in part": ("--- a/f.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "does not show"),
        "renamed over a file": ("diff --git a/f.c b/e.c\nrename from f.c\nrename to e.c\n", "which exists"),
        "renamed outside": ("diff --git a/f.c b/../g\nrename from f.c\nrename to ../g\n", "outside"),
        "binary": (GIT + "index 1..2 100644\nGIT binary patch\nliteral 1\n", "f.c is a binary file"),
        "binary, by diff": ("Binary files f.c and g.c differ\n", "f.c is a binary file"),
        "mode": (GIT + "old mode 100644\nnew mode 100755\n", "mode of f.c"),
        "link": (GIT + "new file mode 120000\n", "f.c is a symbolic link"),
        "submodule": (GIT + "index 1..2 160000\n", "f.c is a submodule"),
        "merge": ("diff --cc f.c\n", "merge"),
    },
)
def test_refused(patch, reason):
    check_refused({"f.c": "a\nb\na\n", "e.c": "e\n"}, patch, reason)


def test_a_new_script_is_executable_and_has_no_added_cr():
    patch = "diff --git a/s b/s\nnew file mode 100755\n--- /dev/null\n+++ b/s\n@@ -0,0 +1 @@\n+x\n"
    changes = read_patch(patch.replace("\n", "\r\n"), FakeFiles({}))
    assert list(changes) == [FileChange("s", None, "x\n", executable=True)]


LONG = "".join(f"line {n}\n" for n in range(20))
BEFORE = {"a b.c": LONG, "gone.c": "g\n", "old name.c": LONG.upper(), "naïve.c": "n", "b/same.c": "s\n"}
CHANGED = {
    "a b.c": LONG.replace("line 1\n", "one\n").replace("line 18\n", ""),
    "copy.c": LONG + "more\n",
    "gone.c": None,
    "old name.c": None,
    "new näme.c": LONG.upper() + "END\n",
    "naïve.c": "m",
    "b/same.c": None,
    "moved.c": "s\n",
}
AFTER = {path: text for path, text in (BEFORE | CHANGED).items() if text is not None}


@pytest.mark.parametrize(
    "command",
    [
        "diff HEAD~",
        "diff -C HEAD~",
        "diff --no-prefix --no-renames HEAD~",
        "show",
        "format-patch -1 --stdout",
    ],
)
def test_what_git_writes(command, tmp_path):
    commit(write(tmp_path, BEFORE))
    sh("git", "rm", "-r", ".", cwd=tmp_path)
    commit(write(tmp_path, AFTER))
    check_applied(BEFORE, sh("git", *command.split(), cwd=tmp_path), CHANGED)


def test_a_series_of_mails_applies_in_order(tmp_path):
    for text in ("a\n", "b\n", "c\n"):
        commit(write(tmp_path, {"f.c": text}))
    sh("git", "commit", "--amend", f"--message=Quote a diff\n\n{textwrap.indent(DIFF, '  ')}", cwd=tmp_path)
    check_applied({"f.c": "a\n"}, sh("git", "format-patch", "-2", "--stdout", cwd=tmp_path), {"f.c": "c\n"})


def test_what_diff_writes(tmp_path):
    write(tmp_path / "old", BEFORE)
    write(tmp_path / "new", AFTER)
    done = subprocess.run(["diff", "-ruN", "old", "new"], cwd=tmp_path, capture_output=True)
    check_applied(BEFORE, decode(done.stdout), CHANGED)
