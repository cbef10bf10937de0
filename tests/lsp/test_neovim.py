import json
from pathlib import Path

from support.environment import program
from support.lsp_projects import cmake_project
from support.projects import sh, tree


def test_neovim_fixes_an_error_that_exists_only_in_a_buffer(root, clangd):
    before = tree(cmake_project(root))
    script = Path(__file__).with_name("fix_unsaved.lua")
    seen = json.loads(sh(program("nvim"), "--clean", "--headless", "-n", "-l", script, cwd=root))
    [message] = seen.pop("messages")
    assert seen == {"line": "  return /* é😀 */ value + 0;", "modified": True, "encoding": "utf-8"}
    assert "builds" in message
    assert tree(root) == before
