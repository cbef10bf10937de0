"""The entry point. An editor waits while this is imported, so the rest is imported on use."""

from collections.abc import Sequence
from pathlib import Path

from air_cpp.clangd_program import find_clangd
from air_cpp.cmake.discovery import find_root
from air_cpp.editor_database import database_folder_for_editor
from air_lsp.api import BuildRequest, Diagnostic, LanguageServer, Project, read_text


class CppToolchain:
    def find_root(self, start: Path) -> Path | None:
        return find_root(start)

    def language_server(self, root: Path) -> LanguageServer:
        folder = database_folder_for_editor(root)
        options = [f"--compile-commands-dir={folder}"] if folder else []
        return LanguageServer("clangd", (find_clangd(), *options))

    def detect(self, root: Path, request: BuildRequest) -> Project:
        from air_cpp.cmake.project import CMakeProject

        return CMakeProject(root, request)

    def read_log(self, log: str, root: Path) -> Sequence[Diagnostic]:
        from air_cpp.logs.parse import LogContext, parse_log

        return parse_log(log, LogContext(root, None, lambda path: read_text(root / path)))
