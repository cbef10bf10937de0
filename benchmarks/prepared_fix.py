"""From choosing a prepared fix to the edit's arrival in the editor, in a project of 5,000 files.

Beside it stands one `lstat` of each file, which any honest check of freshness must pay for.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.environment import isolated_environment
from support.lsp_editor import RawEditor, answer_with
from support.lsp_projects import NO_SEMICOLON, cmake_project

FILES, ROUNDS, LIMIT_MS = 5000, 9, 100


async def choose_prepared_fix(editor: RawEditor) -> float:
    since = editor.now
    editor.save("main.cpp")
    await editor.message("window/logMessage", lambda params: "Prepared a fix" in params["message"], since)
    command = (await editor.actions("main.cpp", 3))[0]["command"]
    since, started = editor.now, time.perf_counter()
    request = editor.ask("workspace/executeCommand", command)
    await editor.message("workspace/applyEdit", since=since)
    seconds = time.perf_counter() - started
    await editor.response(request)
    editor.type("main.cpp", "return value;", "return value")
    return seconds


def stat_each_file(root: Path) -> float:
    started = time.perf_counter()
    for folder, _, names in os.walk(root):
        for name in names:
            os.lstat(f"{folder}/{name}")
    return time.perf_counter() - started


async def main(scratch: Path) -> int:
    headers = {f"parts/{n // 50}/part{n}.h": f"int part{n}();\n" * 40 for n in range(FILES)}
    root = cmake_project(scratch / "project", NO_SEMICOLON, headers)
    environment = isolated_environment(scratch / "home")
    os.environ.clear()
    os.environ.update(environment)
    editor = RawEditor(root)
    editor.handlers["window/showMessageRequest"] = answer_with("Trust")
    await editor.start(AIR_BACKGROUND_BUILDS="true")
    await editor.initialize(options={"clangd": False})
    editor.open("main.cpp")
    rounds = [(await choose_prepared_fix(editor), stat_each_file(root)) for _ in range(ROUNDS)]
    await editor.shut_down()
    air, floor = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"prepared fix: median {air:.0f} ms, slowest {1000 * max(rounds)[0]:.0f} ms (limit {LIMIT_MS} ms)")
    print(f"lstat of each file: median {floor:.0f} ms; ratio {air / floor:.1f}")
    return air > LIMIT_MS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(asyncio.run(main(Path(folder))))
