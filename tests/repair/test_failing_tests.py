"""`air fix` on a build that is green."""

from support.environment import program
from support.model_server import ModelServer, block
from support.repairs import edited_lines, report
from support.shadows import BROKEN, GOOD, gate, gates, project

WRONG = GOOD.replace("VALUE;", "VALUE + 1;")
RIGHT = block("value.c", "VALUE + 1", "VALUE + 0")
CRASHES = '#include "value.h"\nstatic int *cell;\nint value(void) {\n  return *cell;\n}\n'
DEBUG = "set(CMAKE_BUILD_TYPE Debug)"
OLD = "add_test(NAME old COMMAND false)"


def fix(root, *replies, options=(), **env):
    with ModelServer(*replies, protocol="openai") as model:
        env = model.environment | {"AIR_RUN_MODEL_CODE_UNSANDBOXED": "1"} | env
        return report(root, "fix", *options, env=env), model


def test_the_model_gets_the_backtrace_and_its_repair_is_verified(tmp_path):
    program("gdb")
    result, model = fix(project(tmp_path, DEBUG, value_c=CRASHES), block("value.c", "*cell;\n}", "VALUE;\n}"))
    assert (result["status"], result["summary"], result["spent"]["calls"]) == (
        "fixed",
        "builds, 1 test passes",
        1,
    )
    (crash,) = result["diagnostics"]
    assert (crash["file"], crash["line"], crash["output"]) == ("value.c", 4, "check")
    assert [text in model.said(0) for text in ("SIGSEGV", "check.c:2", "static int *cell;")] == [True] * 3


def test_without_a_model_it_says_where_tests_fail(tmp_path):
    result = report(project(tmp_path, value_c=WRONG), "fix")
    assert (result["status"], result["diff"], result["diagnostics"][0]["stage"]) == ("partial", "", "test")
    assert "air setup" in result["notes"][0]


def test_failing_before_is_no_excuse_and_neither_is_a_skip(tmp_path):
    skip = "set_tests_properties(check PROPERTIES SKIP_RETURN_CODE 77)"
    replies = (
        block("value.c", "VALUE + 1", "VALUE + 2"),
        block("value.c", "int value(void) { return", "void exit(int);\nint value(void) { exit(77); return"),
    )
    result, model = fix(project(tmp_path, skip, value_c=WRONG), *replies)
    assert (result["status"], result["diff"], gates(result)["tests"]) == ("partial", "", "failed")
    assert "taken back" in model.said(1)


def test_a_test_that_is_bent_to_the_code_is_not_called_fixed(tmp_path):
    result, _ = fix(
        project(tmp_path, value_c=WRONG),
        block("check.c", "!= 42", "!= 43"),
        "I cannot tell.",
        "I cannot tell.",
    )
    assert (result["diff"], "no longer expects 42" in result["attempts"][0]["outcome"]) == ("", True)


def test_fewer_failures_are_progress(tmp_path):
    result, model = fix(project(tmp_path, OLD, value_c=WRONG), RIGHT, "I cannot tell.", "I cannot tell.")
    assert (result["status"], list(edited_lines(result["diff"]))) == ("partial", ["value.c"])
    assert [error["output"] for error in result["remaining"]] == ["old"]
    assert model.said(1).startswith("Your change is now in the files.")


def test_one_test_can_be_named(tmp_path):
    root = project(tmp_path, OLD, value_c=WRONG)
    result, _ = fix(root, RIGHT, options=("--test", "check"))
    assert (result["status"], result["summary"]) == ("fixed", "builds, 1 test passes, 1 failed before too")
    assert "no test named chekc" in fix(root, options=("--test", "chekc"))[0]["summary"]


def test_a_models_change_must_add_no_finding(tmp_path):
    program("cppcheck")
    old_finding = "int old(void) { int a[2] = {0}; return a[3]; }\n"
    root = project(tmp_path, value_c="#include <stdlib.h>\n" + old_finding + BROKEN)
    replies = (
        block("value.c", "return VALUE @ 0;", "char *p = malloc(4); if (p) p[0] = 0; return VALUE;"),
        block("value.c", "VALUE @ 0", "VALUE + 0"),
    )
    result, model = fix(root, *replies)
    assert (result["status"], gate(result, "analysis")["result"]) == ("fixed", "incomplete")
    assert "value.c:2" in gate(result, "analysis")["reason"]
    assert "1 new finding: value.c:4" in model.said(1)
    again = fix(root, replies[0], AIR_ANALYSIS="never", AIR_RULE_FIXERS="false")[0]
    assert (again["status"], "analysis" in gates(again)) == ("fixed", False)


def test_a_weak_model_is_shown_examples_and_rewrites_the_file(tmp_path):
    repaired = BROKEN.replace("@", "+")
    result, model = fix(project(tmp_path, value_c=BROKEN), f"```c\n{repaired}```", AIR_REPLY_FORMAT="whole")
    assert (result["status"], len(model.view(0).messages)) == ("fixed", 5)
    assert model.said(0).startswith(f"value.c\n```\n{BROKEN}```")


def ctest_log(tmp_path, name, ending="Failed"):
    path = tmp_path / "ci.log"
    path.write_text(f"    Start 1: {name}\n1/1 Test #1: {name} .....***{ending}    0.00 sec\n")
    return "--log", path


def test_only_the_tests_that_fail_in_a_log_are_repaired(tmp_path):
    root = project(tmp_path / "p", OLD, value_c=WRONG)
    result, model = fix(root, RIGHT, options=ctest_log(tmp_path, "check"))
    assert (result["status"], result["notes"], len(model.requests)) == ("fixed", [], 1)


def test_a_crash_in_a_log_is_known_by_its_test(tmp_path):
    root, log = (
        project(tmp_path / "p", DEBUG, value_c=CRASHES),
        ctest_log(tmp_path, "check", "Exception: SegFault"),
    )
    result, _ = fix(root, block("value.c", "*cell;\n}", "VALUE;\n}"), options=log)
    assert (result["status"], result["notes"]) == ("fixed", [])


def test_no_model_is_paid_for_a_failure_that_is_not_the_logs(tmp_path):
    root = project(tmp_path / "p", "add_test(NAME other COMMAND true)", value_c=WRONG)
    (tmp_path / "build.log").write_text("value.c:9:1: error: unknown type name 'size'\n")
    for log in (ctest_log(tmp_path, "other"), ("--log", tmp_path / "build.log")):
        result, model = fix(root, RIGHT, options=log)
        assert (result["status"], model.requests) == ("unfixed", [])
        assert result["summary"].startswith("cannot reproduce the log's error")
        assert result["summary"].endswith("1 of 2 tests fails: check")
