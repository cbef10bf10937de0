"""All that a toolchain may import from Air. `docs/architecture.md` says how the pieces fit."""

from air_lsp.contracts.diagnostics import Diagnostic, FixIt, Note, Severity, Stage
from air_lsp.contracts.errors import AirError
from air_lsp.contracts.text import BOM, decode, encode
from air_lsp.contracts.user import User
from air_lsp.patch.changeset import ChangedFiles, ChangeSet, FileChange, Files, PatchRefused
from air_lsp.repair.toolchain import (
    Build,
    Builder,
    BuildRequest,
    Candidate,
    Finding,
    Fixer,
    LanguageServer,
    Limits,
    Problem,
    Project,
    ProjectFiles,
    TestResult,
    TestRun,
    Toolchain,
    Unverified,
)
from air_lsp.workspace.processes import Finished

__all__ = [
    "BOM",
    "AirError",
    "Build",
    "BuildRequest",
    "Builder",
    "Candidate",
    "ChangeSet",
    "ChangedFiles",
    "Diagnostic",
    "FileChange",
    "Files",
    "Finding",
    "Finished",
    "FixIt",
    "Fixer",
    "LanguageServer",
    "Limits",
    "Note",
    "PatchRefused",
    "Problem",
    "Project",
    "ProjectFiles",
    "Severity",
    "Stage",
    "TestResult",
    "TestRun",
    "Toolchain",
    "Unverified",
    "User",
    "decode",
    "encode",
]
