import os

from support.projects import sh, write
from support.repairs import air, edited_lines, report
from support.shadows import BROKEN, GOOD, TYPO, gate, gates, project, verify

# Like most that are written by hand, it says nothing of headers.
MAKEFILE = """CFLAGS = -Iinclude
checker: check.o value.o
\t$(CC) -o $@ $^
test: checker
\t./checker
"""


def made(root, makefile=MAKEFILE, **files):
    project(root, Makefile=makefile, **files)
    (root / "CMakeLists.txt").unlink()
    sh("make", cwd=root)
    return root


def test_a_source_is_repaired_and_tested(tmp_path, shadow_mode):
    result = report(write(made(tmp_path), {"value.c": TYPO}), "fix")
    assert (result["status"], result["summary"]) == ("fixed", "builds, 1 test passes")
    assert list(edited_lines(result["diff"])) == ["value.c"]


def test_a_header_counts_though_the_makefile_does_not_know_it(tmp_path, shadow_mode):
    root = made(tmp_path)
    assert gates(verify(root, "include/value.h", "VALUE 42", "VALUE @"))["build"] == "failed"
    assert gates(verify(root, "include/value.h", "VALUE 42", "VALUE 41"))["tests"] == "failed"
    assert verify(root, "include/value.h", "VALUE 42", "VALUE (42)")["status"] == "passed"


def test_the_users_own_program_does_not_pass_for_a_build(tmp_path):
    root = made(tmp_path, "checker: check.c value.c\n\t$(CC) -Iinclude -o $@ $^\n")
    os.utime(write(root, {"value.c": BROKEN}) / "value.c", (10**9, 10**9))
    assert gates(verify(root))["build"] == "failed"


def test_a_file_that_is_not_compiled_is_unverified(tmp_path):
    result = verify(made(tmp_path, stray_c=GOOD), "stray.c", "return VALUE;", "return VALUE @;")
    assert gate(result, "build")["reason"] == "stray.c is unverified: no compiler was seen to read it"


def test_a_configured_command_needs_trust(tmp_path):
    config = 'build_command = "cc -Iinclude value.c check.c -o checker"\ntest_command = "./checker"\n'
    root = write(project(tmp_path, value_c=TYPO), {".air/shared/config.toml": config})
    (root / "CMakeLists.txt").unlink()
    assert air(root, "fix").returncode == 2
    air(root, "trust")
    assert report(root, "fix")["summary"] == "builds, 1 test passes"
