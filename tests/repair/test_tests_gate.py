import os

import pytest

from support.projects import commit, write
from support.repairs import lists, report
from support.shadows import BROKEN, GOOD, gate, gates, project, verify

REPAIR = ("value.c", "VALUE @ 0", "VALUE")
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


def test_a_failure_is_run_once_more(tmp_path):
    root = project(tmp_path, 'add_test(NAME flaky COMMAND sh -c "test -e ran || ! touch ran")')
    assert verdict_on_tests(verify(root)) == ("passed", "2 tests pass", ["flaky failed once, then passed"])


def test_no_tests(tmp_path):
    root = write(tmp_path, {"CMakeLists.txt": lists("add_library(a a.c)", languages="C"), "a.c": "int a;\n"})
    result = verify(root)
    assert (gates(result)["tests"], result["summary"]) == ("skipped", "builds; no tests ran")


def test_a_test_that_hangs_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("AIR_TEST_TIMEOUT", "1")
    result = verify(project(tmp_path, "add_test(NAME hangs COMMAND sleep 1000)"))
    assert "hangs" in gate(result, "tests")["reason"]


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
