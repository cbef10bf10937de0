"""The main job as pytest-lsp sees it, which also holds each message to the client's capabilities."""

import asyncio

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

from support.lsp_editor import PATIENCE_SECONDS
from support.lsp_projects import GOOD, NO_SEMICOLON, cmake_project
from support.projects import sh, tree

pytestmark = pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")


@pytest.fixture(params=["visual-studio-code", "neovim"])
async def client(request, root, clangd):
    cmake_project(root)
    sh("cmake", "-S", root, "-B", root / "build")
    client = make_test_lsp_client()
    client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: None)
    client.feature(types.WORKSPACE_SEMANTIC_TOKENS_REFRESH)(lambda params: None)
    await client.start_io("air-lsp")
    capabilities = client_capabilities(request.param)
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=root.as_uri()))
    yield client
    await client.shutdown_session()
    await client.stop()


async def test_from_the_light_bulb_to_a_versioned_edit(root, client):
    before, uri, edits = tree(root), (root / "main.cpp").as_uri(), []

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply_edit(params):
        edits.append(params.edit)
        change = types.TextDocumentContentChangeWholeDocument(GOOD)
        document = types.VersionedTextDocumentIdentifier(8, uri)
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return types.ApplyWorkspaceEditResult(applied=True)

    async with asyncio.timeout(PATIENCE_SECONDS):
        unsaved = types.TextDocumentItem(uri, "cpp", 7, NO_SEMICOLON)
        client.text_document_did_open(types.DidOpenTextDocumentParams(unsaved))
        while uri not in client.diagnostics:
            await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        [error] = client.diagnostics[uri]
        actions = await client.text_document_code_action_async(
            types.CodeActionParams(
                types.TextDocumentIdentifier(uri), error.range, types.CodeActionContext([error])
            )
        )
        # lsprotocol reads an action that has a command as a bare command, and garbles its name.
        assert [action.title for action in actions] == ["insert ';'", "Fix build error"]
        report = await client.workspace_execute_command_async(types.ExecuteCommandParams("air.fixBuildError"))
        while client.diagnostics[uri]:
            await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)

    assert (report["status"], report["applied"]) == ("fixed", True)
    [[change]] = [edit.document_changes for edit in edits]
    assert (change.text_document.uri, change.text_document.version) == (uri, 7)
    end = types.Position(3, 14)
    assert list(change.edits) == [types.TextEdit(types.Range(end, end), ";")]
    [message] = client.messages
    assert message.message.startswith(f"Air: {report['title']}: {report['summary']}")
    [bar] = [reports for token, reports in client.progress_reports.items() if token.startswith("air-")]
    assert (bar[0].kind, bar[0].cancellable, bar[-1].kind) == ("begin", True, "end")
    assert {step.kind for step in bar[1:-1]} == {"report"}
    assert tree(root) == before
