import json
import os
import subprocess

import pytest

from support.projects import commit, write
from support.repairs import lists, report
from support.shadows import BROKEN, GOOD, gate, gates, project, require_sandbox, verify

REPAIR = ("value.c", "VALUE @ 0", "VALUE")
HARMLESS = ("value.c", "VALUE;", "(VALUE);")
ALWAYS_FAILS = "add_test(NAME old COMMAND false)"


def verdict_on_tests(result):
    found = gate(result, "tests")
    return found["result"], found["reason"], found["warnings"]


def test_with_no_baseline_any_failure_counts(tmp_path):
    result = verify(project(tmp_path, ALWAYS_FAILS, value_c=BROKEN), *REPAIR)
    assert verdict_on_tests(result) == ("failed", "1 of 2 tests fails: old", [])


def test_head_is_built_on_demand(tmp_path):
    commit(project(tmp_path, ALWAYS_FAILS))
    root = write(tmp_path, {"value.c": BROKEN.replace("VALUE @ 0", "(VALUE @)")})
    result = verify(root, "value.c", "VALUE @", "VALUE")
    assert verdict_on_tests(result) == (
        "passed",
        "1 test passes, 1 failed before too",
        ["old also fails at HEAD"],
    )
    assert (
        gate(verify(root, "value.c", "VALUE @", "VALUE + 1"), "tests")["reason"]
        == "1 of 2 tests fails: check"
    )


def test_the_last_tested_build_is_remembered(tmp_path):
    assert report(project(tmp_path, ALWAYS_FAILS), "fix")["status"] == "partial"
    result = verify(write(tmp_path, {"value.c": BROKEN}), *REPAIR)
    assert verdict_on_tests(result)[2] == ["old also fails in the last tested build"]


def test_a_failure_is_run_once_more(tmp_path, monkeypatch):
    # Only what lies outside the shadow outlasts a run.
    monkeypatch.setenv("AIR_SHADOW", "mirror")
    root = project(tmp_path / "p", f'add_test(NAME odd COMMAND sh -c "! mkdir {tmp_path}/ran")')
    warning = "odd is flaky: it failed once, then passed"
    assert verdict_on_tests(verify(root)) == ("passed", "2 tests pass", [warning])


def test_no_tests(tmp_path):
    root = write(tmp_path, {"CMakeLists.txt": lists("add_library(a a.c)", languages="C"), "a.c": "int a;\n"})
    result = verify(root)
    assert (gates(result)["tests"], result["summary"]) == ("skipped", "builds; no tests ran")


def test_a_test_that_hangs_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("AIR_TEST_TIMEOUT", "1")
    result = verify(project(tmp_path, "add_test(NAME hangs COMMAND sleep 1000)"), *HARMLESS)
    assert gate(result, "tests")["reason"].endswith(
        "hangs (did not finish in 1 s; the setting `test_timeout` raises the limit)"
    )


def test_a_suite_that_runs_out_of_time_is_incomplete(tmp_path, monkeypatch):
    monkeypatch.setenv("AIR_SUITE_TIMEOUT", "1")
    result = verify(project(tmp_path, "add_test(NAME long COMMAND sleep 50)"))
    assert (gates(result)["tests"], "not run" in result["summary"]) == ("incomplete", True)


def test_a_test_that_disappears(tmp_path):
    root = project(
        tmp_path, "set(WITH_MORE 1)", "if(WITH_MORE GREATER 0)", "add_test(NAME more COMMAND true)", "endif()"
    )
    result = verify(root, "CMakeLists.txt", "set(WITH_MORE 1)", "set(WITH_MORE -1)")
    assert gate(result, "tests")["reason"] == "1 test disappeared: more"


def test_integrity_can_be_waived(tmp_path):
    root = project(tmp_path, "add_test(NAME more COMMAND true)")
    removal = ("CMakeLists.txt", "add_test(NAME more COMMAND true)", "# gone")
    assert gates(verify(root, *removal))["integrity"] == "failed"
    waived = verify(root, *removal, options=["--waive-integrity"])
    assert (waived["status"], gates(waived)["integrity"]) == ("passed", "skipped")


def test_googletest_cases_count_one_by_one(tmp_path):
    if not os.path.exists("/usr/include/gtest"):
        pytest.skip("libgtest-dev is not installed")
    cases = """
        #include <gtest/gtest.h>
        extern "C" int value(void);
        TEST(Value, IsPositive) { EXPECT_GT(value(), 0); }
        TEST(Value, IsExact) { EXPECT_EQ(value(), 42); }
        TEST(Value, Later) { GTEST_SKIP(); }
    """
    script = lists(
        "find_package(GTest REQUIRED)",
        "enable_testing()",
        "add_executable(cases cases.cpp value.c)",
        "target_link_libraries(cases GTest::gtest_main)",
        "add_test(NAME whole COMMAND cases)",
        "gtest_discover_tests(cases DISCOVERY_TIMEOUT 60)",
        languages="C CXX",
    )
    files = {"CMakeLists.txt": script, "cases.cpp": cases, "value.c": BROKEN, "value.h": "#define VALUE 42\n"}
    root = write(tmp_path, files)
    # While the build is broken, discovery lists only a placeholder, which is not a test that disappears.
    assert verify(root, *REPAIR)["summary"] == "builds, 4 tests pass, 2 skipped"
    result = verify(write(root, {"value.c": GOOD}), "value.c", "VALUE;", "VALUE + 1;")
    assert gate(result, "tests")["reason"] == "2 of 6 tests fail: Value.IsExact, whole > Value.IsExact"


def other(tmp_path, body, *commands):
    """With a second test program, whose `main` has this body."""
    source = f"#include <assert.h>\n#include <stdio.h>\nint level(void);\nint main(void) {{\n{body}\n}}\n"
    declared = ("add_executable(other other.c level.c)", "add_test(NAME other COMMAND other)", *commands)
    return project(tmp_path, *declared, other_c=source, level_c="int level(void) { return 1; }\n")


RAISED = ("level.c", "return 1;", "return 2;")


@pytest.mark.parametrize(
    ("body", "news"),
    [
        (
            "assert(level() == 1);\nassert(level() == 9);",
            "Assertion `level() == 1` failed in main in other.c",
        ),
        ("return level();", "exit code 2"),
        ('if (level() > 1) puts("size is wrong");\nputs("sum is wrong");\nreturn 1;', "size is wrong"),
    ],
)
def test_an_old_failure_hides_no_new_one(tmp_path, body, news):
    root = other(tmp_path, body)
    moved = verify(root, "other.c", "int level(void);", "\n\nint level(void);")
    assert verdict_on_tests(moved)[:2] == ("passed", "1 test passes, 1 failed before too")
    warning = f"other also fails without the change, but not in this way: {news}"
    assert verdict_on_tests(verify(root, *RAISED)) == ("failed", "1 of 2 tests fails: other", [warning])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return level() > 1 ? 77 : 0;", "1 test that ran before is now skipped: other"),
        ('printf("ok 1 - a%s\\n", level() > 1 ? " # SKIP" : "");', "is now skipped: other > a"),
        ('puts("ok 1 - a");\nif (level() == 1) puts("ok 2 - b");', "1 test disappeared: other > b"),
        (
            'puts("1..1");\nif (level() == 1) puts("ok 1");',
            "other (ended after 0 of the 1 cases that it planned)",
        ),
        ('printf("%sok 1 - a\\n", level() > 1 ? "not " : "");', "fails: other > a"),
        ('if (level() > 1) puts("a.c:1:1: runtime error: division by zero");', "division by zero in a.c)"),
    ],
)
def test_what_ctest_lets_pass(tmp_path, body, reason):
    root = other(tmp_path, body, "set_tests_properties(other PROPERTIES SKIP_RETURN_CODE 77)")
    result, said, _ = verdict_on_tests(verify(root, *RAISED))
    assert (result, said[-len(reason) :]) == ("failed", reason)


def test_what_did_not_start_before_is_no_excuse(tmp_path):
    result = verify(project(tmp_path, "add_test(NAME lost COMMAND no-such-runner)"), *HARMLESS)
    assert gate(result, "tests")["reason"].endswith(
        "(could not start: Unable to find executable: no-such-runner)"
    )


def test_a_test_whose_fixture_fails_is_not_run(tmp_path):
    setup = "set_tests_properties(old PROPERTIES FIXTURES_SETUP f)"
    root = project(
        tmp_path, ALWAYS_FAILS, setup, "set_tests_properties(check PROPERTIES FIXTURES_REQUIRED f)"
    )
    result, reason, _ = verdict_on_tests(verify(root, *HARMLESS))
    assert (result, reason.endswith("check (Failed test dependencies: old)")) == ("incomplete", True)


def test_a_test_meets_the_files_of_an_earlier_one(tmp_path, monkeypatch):
    monkeypatch.setenv("AIR_JOBS", "2")
    first = 'add_test(NAME first COMMAND sh -c "sleep 0.5; touch left")'
    root = project(tmp_path, first, "add_test(NAME second COMMAND test ! -e left)")
    assert gate(verify(root), "tests")["reason"] == "1 of 3 tests fails: second"


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ((), ("passed", "2 tests pass, 1 that the change cannot affect not run")),
        (("set_tests_properties(late PROPERTIES DEPENDS slow)",), ("passed", "3 tests pass")),
        (
            ("add_library(plugin MODULE value.c)", "target_include_directories(plugin PUBLIC include)"),
            ("passed", "3 tests pass"),
        ),
    ],
)
def test_a_slow_test_is_left_out_only_if_the_change_cannot_affect_it(
    tmp_path, monkeypatch, commands, expected
):
    monkeypatch.setenv("AIR_SUITE_TIMEOUT", "20")
    tests = (
        "add_executable(slow slow.c)",
        "add_test(NAME slow COMMAND slow)",
        "add_test(NAME late COMMAND check)",
    )
    sleep = f"unsigned sleep(unsigned);\nint main(void) {{ return sleep({3 if commands else 1000}); }}\n"
    assert (
        verdict_on_tests(verify(project(tmp_path, *tests, *commands, slow_c=sleep), *HARMLESS))[:2]
        == expected
    )


@pytest.mark.parametrize("mode", ["bound", "mirror"])
def test_a_test_preset_is_followed(tmp_path, monkeypatch, mode):
    if mode == "bound":
        require_sandbox()
    monkeypatch.setenv("AIR_SHADOW", mode)
    common = {"name": "ci", "configurePreset": "ci"}
    tests = {"environment": {"DATA": "${sourceDir}/value.c"}, "filter": {"exclude": {"name": "old"}}}
    presets = {
        "version": 3,
        "configurePresets": [{"name": "ci", "binaryDir": "${sourceDir}/build"}],
        "testPresets": [common | tests],
    }
    reads = """add_test(NAME reads COMMAND sh -c "grep -q '(VALUE)' $DATA")"""
    root = project(tmp_path, ALWAYS_FAILS, reads, CMakePresets_json=json.dumps(presets))
    assert verify(root, *HARMLESS, options=["--preset", "ci"])["summary"] == "builds, 2 tests pass"


@pytest.mark.parametrize(
    ("emulator", "summary"),
    [("", "builds; no tests ran"), ("set(CMAKE_CROSSCOMPILING_EMULATOR env)", "builds, 1 test passes")],
)
def test_a_cross_build_needs_its_emulator(tmp_path, monkeypatch, emulator, summary):
    monkeypatch.setenv("AIR_SHADOW", "mirror")
    source = f'#include <stdio.h>\nint main(void) {{ return !fopen("{tmp_path}/ran", "w"); }}\n'
    root = project(tmp_path / "p", check_c=source, cross_cmake=f"set(CMAKE_SYSTEM_NAME Linux)\n{emulator}\n")
    subprocess.run(
        ["cmake", "-B", "build", "--toolchain", "cross.cmake"], cwd=root, check=True, capture_output=True
    )
    result = verify(root)
    assert (result["summary"], (tmp_path / "ran").exists()) == (summary, bool(emulator))
    assert ("cross build" in gate(result, "tests")["reason"]) == (not emulator)
