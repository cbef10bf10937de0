"""The one builder of workspace edits. Editors do not protect an edit, so it checks each file itself."""

from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from air_lsp.contracts.errors import Refused, Stale
from air_lsp.contracts.text import BOM
from air_lsp.lsp.documents import Document, Documents
from air_lsp.lsp.handshake import Client
from air_lsp.patch.changeset import FileChange
from air_lsp.patch.positions import Encoding, Position, TextEdit
from air_lsp.patch.text_edits import minimal_edits
from air_lsp.workspace.files import read_text

USE_THE_TERMINAL = "Save your files and run `air apply`."


@dataclass(frozen=True)
class FileEdit:
    """A change as the editor sees it, which is without a BOM that it hides."""

    change: FileChange
    real: Path
    buffer: str | None
    after: str | None
    edits: list[TextEdit]


def plan(change: FileChange, real: Path, buffer: str | None, encoding: Encoding) -> FileEdit:
    """The slow part, which may run in a thread. `buffer` is the text of the file if it is open."""
    before = (change.before or "").removeprefix(BOM) if buffer is None else buffer
    if change.after is None:
        return FileEdit(change, real, buffer, None, [])
    if before.startswith(BOM):
        # This editor shows the mark as a character, so positions must count it.
        old, new = (text.replace(BOM, "\ufffd", 1) for text in (before, change.after))
        return FileEdit(change, real, buffer, change.after, minimal_edits(old, new, encoding))
    after = change.after.removeprefix(BOM)
    return FileEdit(change, real, buffer, after, minimal_edits(before, after, encoding))


def workspace_edit(files: list[FileEdit], documents: Documents, client: Client) -> types.WorkspaceEdit:
    """Good for this moment only: send it before the next `await`."""
    steps: list[types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile] = []
    unversioned = {}
    for file in files:
        document, uri = documents.at(file.real), documents.uri_of(file.real)
        if not is_fresh(file, document):
            raise Stale(f"{file.change.path} has changed since it was verified.")
        if file.after is None:
            _require(client.deletes_files, f"delete {file.change.path}")
            steps.append(types.DeleteFile(uri))
            continue
        edits = [types.TextEdit(types.Range(_wire(e.start), _wire(e.end)), e.new_text) for e in file.edits]
        if file.change.before is None and document is None:
            _require(client.creates_files, f"create {file.change.path}")
            steps.append(types.CreateFile(uri))
            if client.new_files_have_a_line:
                edits = [types.TextEdit(types.Range(types.Position(0, 0), types.Position(1, 0)), file.after)]
        identifier = types.OptionalVersionedTextDocumentIdentifier(
            uri, document.version if document else None
        )
        steps.append(types.TextDocumentEdit(identifier, edits))
        unversioned[uri] = edits
    if client.versioned_edits:
        return types.WorkspaceEdit(document_changes=steps)
    return types.WorkspaceEdit(changes=unversioned)


def is_fresh(file: FileEdit, document: Document | None) -> bool:
    before, buffer = file.change.before, document.text if document else None
    if buffer != file.buffer:
        return False
    if before is None:
        # Neovim empties a file that it is asked to create.
        return not file.real.exists() and not (buffer or "").strip()
    return read_text(file.real) == before if buffer is None else before in (buffer, BOM + buffer)


def _require(able: bool, action: str) -> None:
    if not able:
        raise Refused(f"This editor does not let a server {action}. {USE_THE_TERMINAL}")


def _wire(position: Position) -> types.Position:
    return types.Position(position.line, position.character)
