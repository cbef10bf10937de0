import pytest

from support.generic import failures, fix_with, located, verify_patch
from support.model_server import block
from support.projects import write
from support.repairs import air
from support.shadows import gates

FILES = {
    "lib.sh": "add() { echo $(($1 - $2)); }\n",
    "check.sh": '. ./lib.sh\n[ "$(add 1 2)" = 3 ] || { echo "check.sh:2: wrong sum"; exit 1; }\n',
}


def with_command(root, command, files=FILES):
    write(root, files | {".air/shared/config.toml": f"test_command = '{command}'\n"})
    assert air(root, "trust").returncode == 0
    return root


def test_fix(root, shadow_mode):
    repair = block("lib.sh", FILES["lib.sh"].strip(), FILES["lib.sh"].strip().replace("-", "+"))
    result, prompt = fix_with(with_command(root, "sh check.sh"), repair)
    assert (result["status"], result["summary"]) == ("fixed", "builds, 1 test passes")
    assert located(result["diagnostics"][0]) == ("check.sh", 2, "wrong sum")
    assert "$1 - $2" in prompt


def test_a_file_of_any_kind_is_verified_by_the_test_that_it_mends(root):
    with_command(root, "grep -q right *.txt", {"answer.txt": "wrong\n"})
    result, _ = fix_with(root, block("answer.txt", "wrong", "right"))
    assert (result["status"], gates(result)["build"]) == ("fixed", "passed")


def test_an_untrusted_command_does_not_run(root):
    write(root, {".air/shared/config.toml": "test_command = 'true'\n"})
    done = air(root, "verify")
    assert (done.returncode, b"air trust" in done.stderr) == (2, True)


def test_bytecode_of_the_same_size_and_time_is_not_reused(root):
    # It dates the source itself, so that every version is of the same second.
    check = 'touch -d @1 value.py && python -E -c "import value; assert value.X == 1"'
    with_command(root, check, {"value.py": "X = 1\n"})
    assert gates(verify_patch(root, block("value.py", "X = 1", "X = 1 ")))["tests"] == "passed"
    assert gates(verify_patch(root, block("value.py", "X = 1", "X = 2 ")))["tests"] == "failed"


def test_a_hang_fails(root):
    _, failed = failures(with_command(root, "sleep 600"), AIR_SUITE_TIMEOUT="0.5")
    assert failed == {"sleep 600": (None, None, "The command was stopped by the setting `suite_timeout`")}


@pytest.mark.parametrize(
    ("command", "cause"), [("absent-runner", b"cannot be run"), ("sh {root}/check.sh", b"relative to")]
)
def test_a_command_that_cannot_be_used(tmp_path, command, cause):
    variables = {"AIR_TEST_COMMAND": command.format(root=tmp_path), "AIR_SHADOW": "mirror"}
    done = air(write(tmp_path, {"package.json": "{}"}), "verify", env=variables)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_the_gates_claim_only_what_was_shown(root):
    with_command(root, "true", FILES | {"data.txt": "old\n"})
    result = verify_patch(root, block("lib.sh", "$1 - $2", "$1 + $2"), block("data.txt", "old", "new"))
    build, _, integrity = (gate["reason"] for gate in result["gates"])
    assert build == "nothing is built, as no `build_command` is set"
    assert integrity.endswith("the code under test is not inspected")
    assert (result["summary"], result["notes"]) == ("builds, 1 test passes", [])


def test_the_cases_of_tap_count_one_by_one(root):
    with_command(
        root,
        "sh tap.sh",
        FILES | {"tap.sh": '. ./n.sh; echo "ok 1 - a $N"; echo not ok 2 - b; exit 1\n', "n.sh": "N=\n"},
    )
    result = verify_patch(root, block("n.sh", "N=", "N='# SKIP'"))
    assert result["gates"][1]["reason"] == "1 test that ran before is now skipped: sh tap.sh > a"


@pytest.mark.parametrize(
    ("script", "cause"),
    [("sleep 100", "`suite_timeout` raises the limit)"), ("runner; exit 1", "runner: not found)")],
)
def test_what_did_not_finish_before_is_no_excuse(root, monkeypatch, script, cause):
    monkeypatch.setenv("AIR_SUITE_TIMEOUT", "1")
    with_command(root, "sh all.sh", FILES | {"all.sh": f"echo ok 1; {script}\n"})
    result = verify_patch(root, block("lib.sh", "$1 - $2", "$1 + $2"))
    assert result["gates"][1]["reason"].endswith(cause)
