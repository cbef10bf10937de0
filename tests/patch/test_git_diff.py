import random

from hypothesis import given
from hypothesis import strategies as st

from air_lsp.contracts.text import encode
from air_lsp.patch.changeset import ChangeSet, FileChange
from air_lsp.patch.git_diff import to_diff
from air_lsp.patch.read_patch import read_patch
from patch.checks import AWKWARD, FakeFiles, cases, repeatable, texts
from support.projects import sh, tree, write

PIECES = [*AWKWARD, "\udce9", "\ufeff", "-- a\n", "++ b\n", "@@\n", "```\n", "\\", "<<<<<<< SEARCH\n"]
NAMES = ["a b.c", "a b/a b.c", "b/x", 'q"uote.c', "back\\slash", "naïve file.c", "tab\there", "\udce9.c"]


def side(changes, which):
    return {c.path: getattr(c, which) for c in changes if getattr(c, which) is not None}


def check_with_git(changes, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    write(project, {path: encode(text) for path, text in side(changes, "before").items()})
    write(tmp_path, {"diff": encode(to_diff(changes))})
    sh("git", "apply", "--whitespace=nowarn", tmp_path / "diff", cwd=project)
    assert tree(project) == {path: encode(text) for path, text in side(changes, "after").items()}
    assert read_patch(to_diff(changes), FakeFiles(side(changes, "before"))) == changes
    return project


def test_the_text_is_what_git_would_print():
    before = "".join(f"{n}\n" for n in range(1, 13))
    change = FileChange("n.txt", before, before.replace("1\n", "one\n", 1).removesuffix("\n"))
    assert to_diff(ChangeSet.of([change])) == (
        "diff --git a/n.txt b/n.txt\n--- a/n.txt\n+++ b/n.txt\n"
        "@@ -1,4 +1,4 @@\n-1\n+one\n 2\n 3\n 4\n"
        "@@ -9,4 +9,4 @@\n 9\n 10\n 11\n-12\n+12\n\\ No newline at end of file\n"
    )


@cases(
    "before, after",
    {
        "CRLF": ("a\r\nb\r\n", "a\r\nc\r\n"),
        "CRLF to LF": ("a\r\nb\r\n", "a\nb\n"),
        "lone CR and form feed": ("a\rb\f\nc\r", "a\rB\f\nd\r"),
        "BOM kept": ("\ufeffa\n", "\ufeffb\na\n"),
        "BOM removed": ("\ufeffa\n", "a\n"),
        "final newline added": ("a", "a\n"),
        "created": (None, "a"),
        "deleted": ("a\n", None),
        "created empty": (None, ""),
        "deleted empty": ("", None),
        "emptied": ("a\n", ""),
        "filled": ("", "a\n"),
    },
)
def test_git_applies_it_under_any_name(before, after, tmp_path):
    check_with_git(ChangeSet.of(FileChange(name, before, after) for name in NAMES), tmp_path)


def test_a_created_file_can_be_executable(tmp_path):
    project = check_with_git(
        ChangeSet.of([FileChange("run", None, "#!/bin/sh\n", executable=True)]), tmp_path
    )
    assert (project / "run").stat().st_mode & 0o100


def test_git_applies_random_edits(tmp_path):
    choose = random.Random(0)
    changes = []
    for number in range(200):
        before = choose.choices(PIECES, k=choose.choice([3, 30, 300, 2000]))
        after = [choose.choice(PIECES) if choose.random() < 0.1 else piece for piece in before]
        changes.append(FileChange(f"f{number}", "".join(before), "".join(after)))
    check_with_git(ChangeSet.of(changes), tmp_path)


@repeatable
@given(st.sampled_from(NAMES), st.lists(st.none() | texts(PIECES), min_size=2, max_size=2, unique=True))
def test_a_diff_reads_back_as_the_same_change(name, versions):
    changes = ChangeSet.of([FileChange(name, *versions)])
    assert read_patch(to_diff(changes), FakeFiles(side(changes, "before"))) == changes
