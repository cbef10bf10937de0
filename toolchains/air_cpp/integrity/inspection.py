"""Whether a change wins by cheating, judged from its text alone."""

from collections.abc import Mapping

from air_cpp.filekinds import is_cmake
from air_cpp.integrity.build_files import inspect_makefile, inspect_presets, is_makefile, is_presets
from air_cpp.integrity.cmake_rules import inspect_cmake
from air_cpp.integrity.project import ChangedProject
from air_lsp.api import ChangeSet, Finding, ProjectFiles


def inspect(changes: ChangeSet, files: ProjectFiles, committed: Mapping[str, str]) -> list[Finding]:
    """`files` are without the changes; `committed` has the changed files at HEAD. Certainties come first."""
    project = ChangedProject(files, changes)
    findings = list(inspect_cmake([c for c in changes if is_cmake(c.path)], project, committed))
    for change in changes:
        if is_presets(change.path):
            findings += inspect_presets(change)
        elif is_makefile(change.path):
            findings += inspect_makefile(change)
    return sorted(dict.fromkeys(findings), key=lambda finding: not finding.certain)
