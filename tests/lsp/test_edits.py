"""Editors do not protect an edit, so Air must."""

import asyncio

import pytest

from support.lsp_editor import CAPABILITIES, HOLD, answer_with
from support.lsp_projects import CMAKE, GOOD, HELPER, NEW_SOURCE, NO_SEMICOLON, UNDEFINED, cmake_project
from support.model_server import ModelServer, Reply, block
from support.projects import tree

ALONE = {"clangd": False}
# Where there is no sandbox, Air would ask first.
UNASKED = {"AIR_RUN_MODEL_CODE_UNSANDBOXED": "true"}


async def test_through_a_symlink_with_a_bom_crlf_and_a_form_feed(root, tmp_path, connect):
    def dressed(text):
        return f"\f// \u2028\n{text}".replace("  return value", "  /* 😀 */ return value").replace(
            "\n", "\r\n"
        )

    cmake_project(root, f"\ufeff{dressed(GOOD)}".encode())
    (tmp_path / "link").symlink_to(root)
    editor = await connect(options=ALONE, folder=tmp_path / "link")
    editor.open("main.cpp")
    editor.type("main.cpp", "return value;", "return value")
    assert (await editor.command("air.fixBuildError"))["applied"]
    assert editor.buffers == {"main.cpp": dressed(GOOD)}

    assert (await editor.command("air.undo"))["status"] == "undone"
    assert editor.buffers == {"main.cpp": dressed(NO_SEMICOLON)}


async def test_a_models_fix_creates_a_file_and_edits_a_closed_one(root, connect):
    cmake_project(root, UNDEFINED)
    with ModelServer(NEW_SOURCE) as model:
        editor = await connect(options=ALONE, **model.environment, **UNASKED)
        assert (await editor.command("air.fixBuildError"))["applied"]
    [request] = editor.all("workspace/applyEdit")
    assert [step.get("textDocument", step) for step in request["edit"]["documentChanges"]] == [
        {"uri": editor.uri("CMakeLists.txt"), "version": None},
        {"uri": editor.uri("helper.cpp"), "kind": "create"},
        {"uri": editor.uri("helper.cpp"), "version": None},
    ]
    assert editor.buffers == {
        "CMakeLists.txt": CMAKE.replace("main.cpp", "main.cpp helper.cpp"),
        "helper.cpp": f"{HELPER}\n",
    }
    assert (root / "CMakeLists.txt").read_text() == CMAKE
    assert (await editor.command("air.build"))["status"] == "passed"

    await editor.command("air.undo")
    assert (editor.buffers["CMakeLists.txt"], (root / "helper.cpp").exists()) == (CMAKE, False)


async def test_typing_during_a_fix_is_kept_and_verified(root, connect):
    cmake_project(root, UNDEFINED)
    reply = Reply(block("main.cpp", "int helper(int, int);", HELPER), held=True)
    with ModelServer(reply) as model:
        editor = await connect(**model.environment, **UNASKED)
        editor.open("main.cpp")
        request = editor.ask("workspace/executeCommand", {"command": "air.fixBuildError"})
        assert await asyncio.to_thread(reply.asked.wait, 120)
        editor.type("main.cpp", "(1, 2);\n}\n", "(1, 2);\n}\n// typed meanwhile\n")
        assert await editor.result("textDocument/hover", editor.at("main.cpp", 0, 5))
        reply.release.set()
        assert (await editor.response(request))["result"]["applied"]
    assert (
        editor.buffers["main.cpp"]
        == UNDEFINED.replace("int helper(int, int);", HELPER) + "// typed meanwhile\n"
    )
    assert any("verifying again" in update.get("message", "") for update in editor.all("air/taskUpdate"))


async def test_each_way_that_an_editor_fails_to_apply_is_told(root, connect):
    cmake_project(root, NO_SEMICOLON)
    editor = await connect(options=ALONE)
    editor.open("main.cpp")

    def type_first(params):
        editor.type("main.cpp", "int main", "// typed\nint main")
        return editor.apply_edit(params)

    for handler, cause in [
        (lambda _: {"applied": False, "failureReason": "Read-only."}, "did not apply the edit: Read-only."),
        (lambda _: {"nonsense": 1}, "its answer is malformed"),
        (lambda _: {"applied": True}, "main.cpp did not become what was verified"),
        (type_first, "main.cpp changed while the edit was on its way"),
    ]:
        told = len(editor.shown)
        editor.handlers["workspace/applyEdit"] = handler
        assert await editor.command("air.applyProposal" if told else "air.fixBuildError") is None
        [message] = editor.shown[told:]
        assert cause in message
    assert "return value\n" in editor.buffers["main.cpp"]


async def test_an_edit_may_be_reported_late_and_together_with_typing(root, connect):
    cmake_project(root, NO_SEMICOLON)
    editor = await connect(options=ALONE, handlers={"workspace/applyEdit": lambda _: HOLD})
    editor.open("main.cpp")
    request = editor.ask("workspace/executeCommand", {"command": "air.fixBuildError"})
    editor.send({"id": (await editor.message("workspace/applyEdit"))["id"], "result": {"applied": True}})
    await editor.result("air/listTasks")
    changes = [{"text": GOOD}, {"text": f"{GOOD}// typed\n"}]
    document = {"uri": editor.uri("main.cpp"), "version": 2}
    editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
    assert (await editor.response(request))["result"]["applied"]


@pytest.mark.parametrize(
    ("workspace", "cause"), [({}, "does not take edits"), ({"applyEdit": True}, "create helper.cpp")]
)
async def test_an_editor_that_cannot_take_the_edit_is_not_sent_it(root, connect, workspace, cause):
    before = tree(cmake_project(root, UNDEFINED))
    with ModelServer(NEW_SOURCE) as model:
        editor = await connect({"workspace": workspace}, ALONE, **model.environment, **UNASKED)
        assert await editor.command("air.fixBuildError") is None
    [message] = editor.shown
    assert (cause in message, "air apply" in message) == (True, True)
    assert (editor.all("workspace/applyEdit"), editor.all("$/progress"), tree(root)) == ([], [], before)


async def test_a_choice_is_the_users(root, connect):
    source = "int width, widths;\nint main() { return widthz; }\n"
    cmake_project(root, source)
    editor = await connect(CAPABILITIES | {"workspace": {"applyEdit": True}}, ALONE)
    editor.open("main.cpp")
    report = await editor.command("air.fixBuildError")
    assert (report["status"], report["applied"], editor.buffers["main.cpp"]) == ("choices", False, source)
    assert editor.showing("main.cpp")

    [number] = [n for n, choice in enumerate(report["choices"], 1) if "return widths;" in choice["diff"]]
    editor.handlers["window/showMessageRequest"] = answer_with(f"{number}. ")
    assert (await editor.command("air.fixBuildError"))["applied"]
    assert (editor.buffers["main.cpp"], editor.showing("main.cpp")) == (
        source.replace("widthz", "widths"),
        [],
    )
    assert list(editor.all("workspace/applyEdit")[0]["edit"]) == ["changes"]
    assert len(editor.shown) == 2
