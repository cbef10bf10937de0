import socket
import sys
from pathlib import Path

import pytest

from support.projects import commit, sh, write
from support.repairs import air, configure_and_build, report
from support.shadows import GOOD, project, require_sandbox, verify


@pytest.fixture
def bound():
    require_sandbox()


def test_a_build_script_finds_nothing_of_the_users(tmp_path, monkeypatch, bound):
    secret = write(Path.home(), {".ssh/id_dummy": "dummy"}) / ".ssh/id_dummy"
    monkeypatch.setenv("DUMMY_TOKEN", "dummy")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.create_connection({listener.getsockname()})"
        root = project(
            tmp_path / "project",
            f'if(EXISTS "{secret}" OR DEFINED ENV{{DUMMY_TOKEN}})\n message(FATAL_ERROR leaked)\nendif()',
            f'file(WRITE "{tmp_path}/written" "")',
            f'execute_process(COMMAND {sys.executable} -c "{connect}" ERROR_VARIABLE said)',
            "if(NOT said MATCHES ConnectionRefused)\n message(FATAL_ERROR ${said})\nendif()",
        )
        assert verify(root)["status"] == "passed"
    assert not (tmp_path / "written").exists()


def test_a_hidden_header_is_not_repaired_as_code(tmp_path, monkeypatch, bound):
    write(tmp_path, {"sdk/include/sdk.h": ""})
    command = f"target_include_directories(value PRIVATE {tmp_path}/sdk/include)"
    root = project(tmp_path / "project", command, value_c=f"#include <sdk.h>\n{GOOD}")
    hidden = air(root, "fix")
    assert hidden.returncode == 2
    assert f"needs {tmp_path}/sdk/include/sdk.h, which the sandbox hides" in hidden.stderr.decode()
    monkeypatch.setenv("AIR_SANDBOX_PATHS", f'["{tmp_path}/sdk"]')
    assert report(root, "fix")["status"] == "clean"


def test_what_the_users_own_build_names_is_shown(tmp_path, bound):
    write(tmp_path, {"sdk/include/sdk.h": ""})
    command = f"target_include_directories(value PRIVATE {tmp_path}/sdk/include)"
    root = project(tmp_path / "project", command, value_c=f"#include <sdk.h>\n{GOOD}")
    configure_and_build(root, root / "build")
    assert report(root, "fix")["status"] == "clean"


def test_a_mirror_says_what_it_cannot_reach(tmp_path, monkeypatch):
    write(tmp_path, {"common/CMakeLists.txt": ""})
    monkeypatch.setenv("AIR_SHADOW", "mirror")
    done = air(project(tmp_path / "project", "add_subdirectory(../common common)"), "fix")
    assert (done.returncode, f"reaches {tmp_path}/common by a relative path" in done.stderr.decode()) == (
        2,
        True,
    )


def test_a_build_can_ask_git_and_cannot_change_it(tmp_path, shadow_mode):
    root = project(
        tmp_path / "main",
        "execute_process(COMMAND git -C ${CMAKE_SOURCE_DIR} describe --tags OUTPUT_VARIABLE tag)",
        "execute_process(COMMAND git tag by-the-build WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} ERROR_QUIET)",
        'if(NOT tag MATCHES "v1|by-the-build")\n message(FATAL_ERROR "no tag")\nendif()',
    )
    commit(root)
    sh("git", "tag", "v1", cwd=root)
    sh("git", "worktree", "add", "--quiet", tmp_path / "second", cwd=root)
    assert [verify(folder)["status"] for folder in (root, tmp_path / "second")] == ["passed", "passed"]
    assert sh("git", "tag", cwd=root) == "v1\n"


def test_a_download_asks_for_the_network(tmp_path, bound):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/dep.git"
        fetch = (
            "include(FetchContent)",
            f"FetchContent_Declare(dep GIT_REPOSITORY {url})",
            "FetchContent_MakeAvailable(dep)",
        )
        done = air(project(tmp_path, *fetch), "fix")
    assert (done.returncode, b"downloads files, and the sandbox has no network" in done.stderr) == (2, True)


def test_what_the_user_has_downloaded_is_reused(tmp_path, shadow_mode):
    dependency = write(
        tmp_path / "dependency", {"CMakeLists.txt": "add_library(dep dep.c)\n", "dep.c": "int dep;\n"}
    )
    commit(dependency)
    declare = f"FetchContent_Declare(dep GIT_REPOSITORY file://{dependency} GIT_TAG main)"
    root = project(tmp_path / "project", "include(FetchContent)", declare, "FetchContent_MakeAvailable(dep)")
    configure_and_build(root, root / "build")
    dependency.rename(tmp_path / "gone")
    assert verify(root)["status"] == "passed"
