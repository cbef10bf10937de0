"""What a verdict rests on: any file of the project, and what the build read outside it."""

import json
import os
import subprocess
import sys

import pytest

from support.projects import commit, sh, write
from support.repairs import report
from support.shadows import GOOD, gates, project, require_sandbox, verify

HARMLESS = ("value.c", "VALUE;", "(VALUE);")


def install(folder, text):
    os.utime(write(folder, {"sdk.h": text}) / "sdk.h", (10**9, 10**9))


@pytest.fixture
def with_sdk(tmp_path, monkeypatch):
    monkeypatch.setenv("AIR_SANDBOX_PATHS", json.dumps([str(tmp_path / "sdk")]))
    install(tmp_path / "sdk/1", "")
    (tmp_path / "sdk/current").symlink_to("1")
    command = f"target_include_directories(check SYSTEM PRIVATE {tmp_path}/sdk/current)"
    return project(tmp_path / "project", command, check_c="#include <sdk.h>\nint main(void) {}\n")


def test_an_upgrade_that_only_turns_a_link(tmp_path, with_sdk, shadow_mode):
    install(tmp_path / "sdk/2", "#error\n")
    assert verify(with_sdk)["status"] == "passed"
    sh("ln", "-sfn", "2", tmp_path / "sdk/current")
    assert gates(verify(with_sdk))["build"] == "failed"


def test_an_upgrade_makes_a_proposal_stale(tmp_path, with_sdk):
    assert verify(with_sdk, *HARMLESS)["status"] == "passed"
    install(tmp_path / "sdk/1", "#error\n")
    assert "sdk.h changed since this was proposed, and now it fails" in report(with_sdk, "apply")["summary"]


def test_a_makefile_outside_the_project(tmp_path):
    files = {
        "app/Makefile": "include ../flags.mk\napp: main.o\n",
        "app/main.c": "int main(void) { return N; }\n",
    }
    commit(write(tmp_path, files | {"flags.mk": "CFLAGS = -DN=0\n", "app/app.c": ""}))
    assert verify(tmp_path / "app")["status"] == "passed"
    commit(write(tmp_path, {"flags.mk": "CFLAGS = -DM=0\n"}))
    assert gates(verify(tmp_path / "app"))["build"] == "failed"


def test_another_environment(tmp_path, monkeypatch):
    root = write(tmp_path, {"Makefile": "main: main.o\n", "main.c": "int main(void) { return N; }\n"})
    for flags, verdict in (("-DN=0", "passed"), ("-DM=0", "failed")):
        monkeypatch.setenv("CFLAGS", flags)
        assert gates(verify(root))["build"] == verdict


@pytest.mark.parametrize(("name", "text"), [("table.md", "/**/\n"), ("table.log", "/**/\n"), ("table", "")])
def test_a_file_of_any_suffix_makes_a_proposal_stale(tmp_path, name, text):
    commit(write(project(tmp_path, value_c=f'#include "{name}"\n{GOOD}'), {name: text}))
    assert verify(tmp_path, *HARMLESS)["status"] == "passed"
    refused = report(write(tmp_path, {name: f"{text}#error\n"}), "apply")
    assert refused["summary"].startswith(f"{name} changed since this was proposed, and now it fails")


def test_an_ignored_log_that_grows_during_the_run(tmp_path, monkeypatch):
    # Without a sandbox the test itself can stand in for the user's running program.
    monkeypatch.setenv("AIR_SHADOW", "mirror")
    root = project(tmp_path, f'add_test(NAME serves COMMAND sh -c "echo more >> {tmp_path}/server.out")')
    commit(write(root, {".gitignore": "server.out\n", "server.out": "started\n"}))
    assert sh(sys.executable, "-m", "air_lsp", "verify", cwd=root).endswith("builds, 2 tests pass\n")


def test_airs_own_output_is_no_input(tmp_path):
    root = project(tmp_path)
    patch = "File: value.c\n<<<<<<< SEARCH\nVALUE;\n=======\n(VALUE);\n>>>>>>> REPLACE\n"
    with (root / "report.json").open("w") as output:
        command = [sys.executable, "-m", "air_lsp", "verify", "--patch", "-", "--json"]
        subprocess.run(command, cwd=root, input=patch.encode(), stdout=output, check=True)
    applied = subprocess.run([*command[:3], "apply", "-v"], cwd=root, capture_output=True, check=True)
    assert b"verifying again" not in applied.stderr


def test_a_header_that_is_only_asked_after(tmp_path):
    root = project(tmp_path, value_c=f'#if __has_include("local.h")\n#error found\n#endif\n{GOOD}')
    assert gates(verify(root, "local.h", "", "int local;"))["build"] == "failed"


def test_data_that_the_assembler_embeds(tmp_path):
    embedding = f'__asm__(".data\\n.incbin \\"{tmp_path}/blob\\", 4\\n.text");\n{GOOD}'
    require_sandbox()
    root = project(tmp_path, value_c=embedding, blob="long enough\n")
    assert gates(verify(root, "blob", "long enough", "a"))["build"] == "failed"


def test_headers_behind_a_link_in_the_build_directory(tmp_path, shadow_mode):
    commands = (
        "add_custom_command(OUTPUT linked.h COMMAND ln -sf ${CMAKE_SOURCE_DIR}/real.h linked.h)",
        "target_sources(value PRIVATE linked.h)",
        "target_include_directories(value PRIVATE ${CMAKE_BINARY_DIR})",
    )
    root = project(tmp_path, *commands, value_c=f'#include "linked.h"\n{GOOD}', real_h="int one;\n")
    assert verify(root, "real.h", "int one;", "int two;")["summary"] == "builds, 1 test passes"
