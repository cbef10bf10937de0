"""Bare `air verify`, and `--since`."""

import pytest

from support.projects import commit, sh, write
from support.repairs import air, configure_and_build, report
from support.shadows import GOOD, gate, gates, project, verify

OLD_FAILURE = "add_test(NAME old COMMAND false)"
EQUAL = GOOD.replace("VALUE", "(VALUE)")
UNUSED = "static int spare(void) { return 0; }\n"


def notes(result, start):
    return [note for note in result["notes"] if note.startswith(start)]


def test_the_uncommitted_change_is_blamed_only_for_what_is_new(tmp_path):
    commit(project(tmp_path, OLD_FAILURE))
    result = verify(write(tmp_path, {"value.c": EQUAL}))
    assert (result["status"], gate(result, "tests")["warnings"]) == ("passed", ["old also fails at HEAD"])
    assert notes(result, "Judged") == ["Judged your change to 1 file since HEAD."]
    assert verify(write(tmp_path, {"value.c": GOOD.replace("VALUE", "1")}))["status"] == "failed"


def test_a_stray_file_excuses_no_failure(tmp_path):
    commit(project(tmp_path, OLD_FAILURE))
    assert verify(write(tmp_path, {"notes.txt": "To do\n"}))["status"] == "failed"


def test_a_change_that_is_only_partly_text_excuses_no_failure(tmp_path):
    root = project(tmp_path, "add_test(NAME script COMMAND sh -c ${CMAKE_SOURCE_DIR}/run.sh)", run_sh="")
    (root / "run.sh").chmod(0o755)
    commit(root)
    (write(root, {"value.c": EQUAL}) / "run.sh").chmod(0o644)
    assert verify(root)["status"] == "failed"


def test_a_change_to_prose_passes(tmp_path):
    commit(project(tmp_path, README_md="One\n"))
    assert verify(write(tmp_path, {"README.md": "Two\n"}))["summary"] == "builds, 1 test passes"


def test_since_judges_the_whole_branch(tmp_path):
    commit(project(tmp_path, "add_test(NAME more COMMAND check)"))
    sh("git", "switch", "--quiet", "--create", "work", cwd=tmp_path)
    commit(project(tmp_path))
    assert verify(tmp_path)["status"] == "passed"
    assert verify(tmp_path, options=("--since", "main"))["status"] == "failed"
    unknown = air(tmp_path, "verify", "--since", "--absent")
    assert (unknown.returncode, b"Git knows no commit named --absent" in unknown.stderr) == (2, True)


def test_only_new_warnings_are_noted_and_they_stay(tmp_path):
    root = project(tmp_path, "target_compile_options(value PRIVATE -Wall)", value_c=GOOD + UNUSED)
    commit(write(root, {".gitignore": "build\n"}))
    configure_and_build(root, root / "build")
    write(root, {"value.c": f"\n{GOOD}{UNUSED}{UNUSED.replace('spare', 'extra')}".encode()})
    for _ in range(2):
        result = verify(root)
        assert result["status"] == "passed"
        assert [note.split()[3:5] for note in notes(result, "New warning")] == [["value.c:5:12:", "'extra'"]]


@pytest.mark.parametrize("kind", ["cmake", "make"])
def test_a_warning_lasts_as_long_as_its_cause(tmp_path, kind):
    root = project(tmp_path, "target_compile_options(value PRIVATE -Wall)", value_c=GOOD + UNUSED)
    if kind == "make":
        (root / "CMakeLists.txt").unlink()
        write(root, {"Makefile": "CFLAGS = -Iinclude -Wall\napp: check.o value.o\n\t$(CC) -o $@ $^\n"})
    edits = [{}, {}, {"check.c": "int main(void) {}\n"}, {"value.c": GOOD}]
    assert [len(report(write(root, edit), "diagnose")["diagnostics"]) for edit in edits] == [1, 1, 1, 0]


def test_a_needed_file_that_is_untracked_is_noted(tmp_path):
    commit(project(tmp_path))
    result = verify(write(tmp_path, {"value.c": f'#include "new.h"\n{GOOD}', "new.h": "", "idea.txt": ""}))
    assert gates(result)["build"] == "passed"
    assert [note.split()[3] for note in notes(result, "The project needs")] == ["new.h,"]


def test_a_new_file_that_git_ignores_by_accident_is_noted(tmp_path):
    commit(write(project(tmp_path), {".gitignore": "core*\n"}))
    result = verify(write(tmp_path, {"value.c": f'#include "core.h"\n{GOOD}', "core.h": "", "core.1": ""}))
    assert [note.split()[3] for note in notes(result, "The project needs")] == ["core.h,"]


def test_a_new_link_excuses_no_failure(tmp_path):
    commit(project(tmp_path, "add_test(NAME alone COMMAND test ! -e ${CMAKE_SOURCE_DIR}/link)"))
    (write(tmp_path, {"value.c": EQUAL}) / "link").symlink_to("value.c")
    assert verify(tmp_path)["status"] == "failed"


def test_a_filtered_file_does_not_spoil_the_baseline(tmp_path):
    test = 'add_test(NAME data COMMAND sh -c "grep -q plain ${CMAKE_SOURCE_DIR}/data && ./check")'
    root = project(tmp_path, test, "add_test(NAME fine COMMAND true)", data="plain\n")
    sh("git", "config", "--global", "filter.turn.clean", "rev")
    commit(write(root, {".gitattributes": "data filter=turn\n"}))
    result = verify(write(root, {"data": "plain\n", "value.c": GOOD.replace("VALUE", "1")}))
    assert gate(result, "tests")["reason"] == "2 of 3 tests fail: check, data"
