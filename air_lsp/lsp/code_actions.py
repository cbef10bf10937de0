"""Air's code actions, and their place among clangd's."""

from typing import Any

from msgspec import Struct, field

from air_lsp.contracts.reports import FixReport
from air_lsp.contracts.text import printable
from air_lsp.lsp.diagnostics import Diagnostics, is_error
from air_lsp.lsp.documents import Documents, Range
from air_lsp.lsp.extensions import FIX_ACTION, FIX_BUILD_ERROR, RELAYED_COMMAND_PREFIX
from air_lsp.lsp.handshake import Client
from air_lsp.lsp.messages import Json, read_params

CODE_ACTION = "textDocument/codeAction"


def own_actions(
    params: Any, client: Client, documents: Documents, diagnostics: Diagnostics, prepared: FixReport | None
) -> list[Json]:
    asked = read_params(CODE_ACTION, params, _Params)
    errors = [found for found in asked.context.diagnostics if is_error(found)]
    # Some editors name only the diagnostics under the cursor, and a link error has no column.
    if not errors and (document := documents.get(asked.text_document.get("uri"))):
        errors = diagnostics.errors_on(document, range(asked.range.start.line, asked.range.end.line + 1))
    if not errors or (asked.context.only and not {"", "quickfix"} & {*asked.context.only}):
        return []
    commands: list[Json] = [{"title": FIX_ACTION, "command": FIX_BUILD_ERROR, "arguments": []}]
    if prepared:
        title = printable(f"{prepared.title} ({prepared.summary})")
        commands.insert(
            0, {"title": title, "command": "air.applyProposal", "arguments": [{"id": prepared.id}]}
        )
    if not client.literal_actions:
        return commands
    actions = [
        {"title": c["title"], "kind": "quickfix", "diagnostics": errors, "command": c} for c in commands
    ]
    return [actions[0] | {"isPreferred": True}, *actions[1:]] if prepared else actions


def merge_actions(own: list[Json], response: Json) -> Json:
    """clangd's response with Air's action added. Its failure is no reason to lose that."""
    if "error" in response and not own:
        return response
    return {"id": response["id"], "result": [*map(_renamed, response.get("result") or ()), *own]}


class _Context(Struct):
    diagnostics: list[Json] = field(default_factory=list)
    only: list[str] | None = None


class _Params(Struct, rename="camel"):
    text_document: Json
    range: Range
    context: _Context = field(default_factory=_Context)


def _renamed(action: Json) -> Json:
    match action.get("command"):
        case str(name):
            return action | {"command": RELAYED_COMMAND_PREFIX + name}
        case dict(command):
            return action | {"command": _renamed(command)}
    return action
