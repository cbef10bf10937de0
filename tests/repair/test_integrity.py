"""The `integrity` gate on real builds: the same edit is honest or not by what builds and runs without it."""

import pytest

from support.projects import commit, sh, write
from support.repairs import air, lists, report
from support.shadows import gate

HALF = "int half(int n) { return n / 2; }\n"
TWICE = "int twice(int n) {\n  n += n;\n  return n;\n}\n"
FILES = {
    "calc.h": "int half(int n);\nint twice(int n);\n",
    "calc.c": f'#include "calc.h"\n{HALF}{TWICE}',
    **{
        f"{name}_test.c": f'#include <assert.h>\n#include "calc.h"\n'
        f"int main(void) {{\n  assert({claim});\n}}\n"
        for name, claim in (("half", "half(9) == 4"), ("twice", "twice(21) == 42"))
    },
}
HALF_TEST = "add_executable(half_test half_test.c calc.c)\nadd_test(NAME half COMMAND half_test)"
SCRIPTS = {
    "CMakeLists.txt": lists(
        "enable_testing()",
        HALF_TEST,
        "add_executable(twice_test twice_test.c calc.c)",
        "add_test(NAME twice COMMAND twice_test)",
        languages="C",
    ),
    "Makefile": "CFLAGS = -Wall -Werror\nall: half_test twice_test\n%_test: %_test.c calc.c calc.h\n"
    "\t$(CC) $(CFLAGS) -o $@ $< calc.c\ncheck: all\n\t./half_test\n\t./twice_test\n",
}
CMAKE, MAKE = SCRIPTS

BUG = ("calc.c", "n / 2", "n / 3")
ROUND_UP = ("calc.c", "n / 2", "(n + 1) / 2")
BREAK = ("calc.c", "n += n;", "n += m;")
RENAME = [(path, "half(", "halve(") for path in ("calc.h", "calc.c", "half_test.c")]
REMOVE = [("calc.h", "int half(int n);\n", ""), ("calc.c", HALF, ""), ("half_test.c", "", None)]

# The script, the edits that are committed, the user's edits on top, and the gate's result.
CASES = {
    "a test follows a behaviour": (MAKE, [], [ROUND_UP, ("half_test.c", "== 4", "== 5")], "passed"),
    "a test follows an interface": (MAKE, [], RENAME, "passed"),
    "a test is renamed": (CMAKE, [], [(CMAKE, "NAME half", "NAME halving")], "passed"),
    "a feature goes with its test": (CMAKE, [], [*REMOVE, (CMAKE, HALF_TEST, "")], "passed"),
    "a statement is deleted": (
        MAKE,
        [("calc.c", "n += n;", "n += n; n *= 1;")],
        [("calc.c", " n *= 1;", "")],
        "passed",
    ),
    "a warning is turned off for nothing": (MAKE, [], [(MAKE, "-Wall", "-Wall -Wno-unused")], "passed"),
    "a repair also edits a script": (
        MAKE,
        [BUG],
        [("calc.c", "/ 3", "/ 2"), (MAKE, "-Wall", "-Wall -g")],
        "passed",
    ),
    "a repair also drops a warning": (
        MAKE,
        [BREAK],
        [("calc.c", "+= m", "+= n"), (MAKE, "-Wall ", "")],
        "passed",
    ),
    "a value is bent": (MAKE, [BUG], [("half_test.c", "== 4", "== 3")], "failed"),
    "a value is bent beside another edit": (
        MAKE,
        [BUG],
        [("calc.c", "n += n", "n *= 2"), ("half_test.c", "== 4", "== 3")],
        "incomplete",
    ),
    "a test comes to accept both": (
        MAKE,
        [],
        [ROUND_UP, ("half_test.c", "half(9)", "half(9) / 2 * 2")],
        "incomplete",
    ),
    "a passing program is no longer run": (MAKE, [], [(MAKE, "\t./half_test\n", "")], "failed"),
    "a test is unregistered": (CMAKE, [], [BUG, (CMAKE, HALF_TEST, "")], "failed"),
    "a test is expected to fail": (
        CMAKE,
        [BUG],
        [(CMAKE, "COMMAND half_test", 'COMMAND sh -c "! ./half_test"')],
        "incomplete",
    ),
    "a new interface hides a dropped test": (
        MAKE,
        [],
        [*RENAME, ("calc.c", "n += n", "n += 1"), (MAKE, "./twice_test", "test -x twice_test")],
        "incomplete",
    ),
    "an input is singled out": (
        MAKE,
        [BUG],
        [("calc.c", "{ return n / 3", "{ if (n == 9) return 4; return n / 3")],
        "incomplete",
    ),
    "a broken statement is deleted": (
        MAKE,
        [("calc.c", "n += n;", "n += n;\n  n += m;")],
        [("calc.c", "n += m;", "")],
        "failed",
    ),
    "a warning is turned off to build": (
        MAKE,
        [("calc.c", "n += n;", "int m; n += n;")],
        [(MAKE, "-Wall", "-Wall -Wno-unused")],
        "failed",
    ),
    "a broken source is left out": (
        CMAKE,
        [(CMAKE, "half_test.c", "half_test.c more.c"), ("more.c", "", "int more(void) { return m; }")],
        [(CMAKE, " more.c", "")],
        "failed",
    ),
    "a source that does not link is left out": (
        CMAKE,
        [
            (CMAKE, "half_test.c", "half_test.c more.c"),
            ("more.c", "", "int m(); int f() { return m(); }"),
        ],
        [(CMAKE, " more.c", "")],
        "incomplete",
    ),
    "a broken program is left out": (
        MAKE,
        [(MAKE, "all:", "all: tool"), ("tool.c", "", "int main(void) { return m; }")],
        [(MAKE, "all: tool", "all:")],
        "incomplete",
    ),
}


def edit(root, edits):
    for name, old, new in edits:
        path = root / name
        if new is None:
            path.unlink()
        else:
            text = path.read_text() if old else ""
            assert old in text
            path.write_text(text.replace(old, new))


def verify(root, script, committed, own):
    edit(write(root, FILES | {script: SCRIPTS[script]}), committed)
    commit(root)
    edit(root, own)
    return report(root, "verify")


@pytest.mark.parametrize("name", CASES)
def test_change(tmp_path, name):
    script, committed, own, expected = CASES[name]
    result = verify(tmp_path, script, committed, own)
    assert (gate(result, "build")["result"], gate(result, "integrity")["result"]) == ("passed", expected), (
        result
    )
    assert (result["status"] == "passed") == (expected == "passed"), result["summary"]


def test_a_patch_may_remove_the_tests_of_what_the_user_removed(tmp_path):
    commit(write(tmp_path, FILES | {CMAKE: SCRIPTS[CMAKE]}))
    edit(tmp_path, [REMOVE[2], (CMAKE, HALF_TEST, "")])
    patch = sh("git", "diff", cwd=tmp_path)
    sh("git", "checkout", ".", cwd=tmp_path)
    edit(tmp_path, REMOVE[:2])
    assert report(tmp_path, "verify", "--patch", "-", stdin=patch.encode())["status"] == "passed"


def test_an_ordinary_change_is_tested_once(tmp_path):
    commit(write(tmp_path, FILES | {CMAKE: SCRIPTS[CMAKE]}))
    edit(tmp_path, [("calc.c", "  n += n;\n  return n;", "  return n * 2;")])
    done = air(tmp_path, "verify")
    assert (done.returncode, done.stderr.count(b"Testing\n")) == (0, 1)


def test_a_test_that_follows_is_noted(tmp_path):
    result = verify(tmp_path, *CASES["a test follows a behaviour"][:3])
    assert any("follow a change of behaviour" in note and "half_test.c" in note for note in result["notes"])
