"""A clangd of Air's own, inside the shadow. The editor's clangd never sees a candidate."""

import asyncio
import itertools
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from air_cpp.clangd_program import find_clangd
from air_lsp.api import BOM, AirError, FixIt, JsonRpcClient, Shadow

_SECONDS = 60
_OPTIONS = ("--background-index=0", "--clang-tidy=0", "--pch-storage=memory", "--log=error")
_CAPABILITIES = {
    # Columns then count bytes, as a compiler's do.
    "offsetEncoding": ["utf-8"],
    "textDocument": {"publishDiagnostics": {"codeActionsInline": True, "versionSupport": True}},
}

# A title, and the edits that it stands for.
QuickFix = tuple[str, list[FixIt]]


class ShadowClangd:
    """Started on first use. It only offers guesses, so without it there are simply none."""

    def __init__(self, shadow: Shadow) -> None:
        self._shadow = shadow
        self._client: JsonRpcClient | None = None
        self._usable = True
        self._versions = itertools.count(1)

    async def quick_fixes(self, path: str, text: str) -> dict[int, list[QuickFix]]:
        """By the line of the error that they are for."""
        fixes: dict[int, list[QuickFix]] = {}
        for diagnostic in await self._diagnose(path, text):
            for action in diagnostic.get("codeActions", []):
                changes = action.get("edit", {}).get("changes", {})
                edits = [
                    self._fixit(uri, edit, path, text) for uri, edits in changes.items() for edit in edits
                ]
                fixes.setdefault(diagnostic["range"]["start"]["line"] + 1, []).append(
                    (action["title"], edits)
                )
        return fixes

    async def close(self) -> None:
        if self._client:
            client, self._client = self._client, None
            await client.close()

    async def _diagnose(self, path: str, text: str) -> list[dict[str, Any]]:
        if not self._usable:
            return []
        uri, version = (self._shadow.source_dir / path).as_uri(), next(self._versions)
        # JSON cannot carry a byte that is not UTF-8, and its stand-in must be one byte long too.
        content = re.sub("[\udc80-\udcff]", "?", text.removeprefix(BOM))
        try:
            async with asyncio.timeout(_SECONDS):
                client = self._client or await self._start()
                document = {"uri": uri, "languageId": "cpp", "version": version, "text": content}
                client.notify("textDocument/didOpen", {"textDocument": document})
                published = await client.notification(
                    "textDocument/publishDiagnostics", lambda params: params.get("version") == version
                )
                client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
                return list(published["diagnostics"])
        except (AirError, TimeoutError):
            self._usable = False
            return []

    async def _start(self) -> JsonRpcClient:
        argv = [find_clangd(), f"--compile-commands-dir={self._shadow.build_dir}", *_OPTIONS]
        self._client = await self._shadow.connect(argv)
        await self._client.request(
            "initialize",
            {"processId": None, "rootUri": self._shadow.source_dir.as_uri(), "capabilities": _CAPABILITIES},
        )
        self._client.notify("initialized", {})
        return self._client

    def _fixit(self, uri: str, edit: dict[str, Any], opened: str, text: str) -> FixIt:
        file = os.path.relpath(
            Path(os.fsdecode(unquote_to_bytes(urlsplit(uri).path))), self._shadow.source_dir
        )
        hidden = len(BOM.encode()) if file == opened and text.startswith(BOM) else 0
        start, end = (
            (point["line"] + 1, point["character"] + 1 + (hidden if point["line"] == 0 else 0))
            for point in (edit["range"]["start"], edit["range"]["end"])
        )
        return FixIt(file, *start, *end, edit["newText"])
