"""Real Neovim, with no plugin, fixes errors that exist only in a buffer."""

import json
from pathlib import Path

from support.environment import program
from support.lsp_projects import CMAKE, GOOD, HELPER, NEW_SOURCE, cmake_project
from support.model_server import ModelServer
from support.projects import sh, tree


def fix_in_neovim(root, line, **variables):
    script = Path(__file__).with_name("fix_unsaved.lua")
    settings = (f"{name}={value}" for name, value in variables.items())
    return json.loads(
        sh("env", *settings, program("nvim"), "--clean", "--headless", "-n", "-l", script, line, cwd=root)
    )


def test_a_compile_error(root, clangd):
    before, line = tree(cmake_project(root)), "  return /* é😀 */ value + 0"
    seen = fix_in_neovim(root, line)
    assert seen["unsaved"] == {"main.cpp": GOOD.replace("  return value", line)}
    assert (seen["encoding"], "builds" in seen["outcome"]) == ("utf-8", True)
    assert tree(root) == before


def test_a_link_error_whose_fix_is_in_files_that_are_not_open(root, clangd):
    before, line = tree(cmake_project(root)), "  int helper(int, int); return helper(value, 0);"
    with ModelServer(NEW_SOURCE) as model:
        seen = fix_in_neovim(root, line, AIR_RUN_MODEL_CODE_UNSANDBOXED="true", **model.environment)
    assert seen["unsaved"] == {
        "main.cpp": GOOD.replace("  return value;", line),
        "CMakeLists.txt": CMAKE.replace("main.cpp", "main.cpp helper.cpp"),
        "helper.cpp": f"{HELPER}\n",
    }
    assert tree(root) == before | {"helper.cpp": b""}
