from support.lsp_editor import answer_with
from support.lsp_projects import GOOD, NO_SEMICOLON, UNDEFINED, cmake_project
from support.model_server import ModelServer

TRUSTING = {"window/showMessageRequest": answer_with("Trust")}


async def prepare(connect, **variables):
    """The editor, and what the server logged when it had looked for a fix."""
    editor = await connect(
        options={"clangd": False}, handlers=TRUSTING, AIR_BACKGROUND_BUILDS="1", **variables
    )
    editor.open("main.cpp")
    logged = await editor.message("window/logMessage", lambda params: "prepared" in params["message"].lower())
    return editor, logged["params"]["message"]


async def test_it_is_offered_first_and_applied_without_a_build(root, connect):
    cmake_project(root, NO_SEMICOLON)
    editor, _ = await prepare(connect)
    prepared, usual = await editor.actions("main.cpp", 3)
    assert prepared["title"].endswith("(builds; no tests ran)")
    assert (prepared["isPreferred"], usual["title"]) == (True, "Fix build error")
    await editor.command(prepared["command"]["command"], *prepared["command"]["arguments"])
    assert editor.buffers["main.cpp"] == GOOD
    assert not any("Building" in str(update) for update in editor.all("air/taskUpdate"))


async def test_an_edit_withdraws_it(root, connect):
    cmake_project(root, NO_SEMICOLON)
    editor, _ = await prepare(connect)
    editor.type("main.cpp", "2 * n", "n + n")
    assert [action["title"] for action in await editor.actions("main.cpp", 3)] == ["Fix build error"]


async def test_it_never_asks_a_model(root, connect):
    cmake_project(root, UNDEFINED)
    with ModelServer() as model:
        _, logged = await prepare(connect, **model.environment)
    assert (logged, model.requests) == ("No fix was prepared.", [])


async def test_a_setting_turns_it_off(root, connect):
    cmake_project(root, NO_SEMICOLON)
    _, logged = await prepare(connect, AIR_PREPARE_FIXES="false")
    assert logged == "No fix was prepared."
