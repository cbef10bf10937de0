"""What C and C++ projects have in common, however they are built."""

from collections.abc import Mapping, Sequence

from air_cpp.cmake.presets import PRESET_FILES
from air_cpp.filekinds import is_cmake, is_code, is_makefile
from air_lsp.api import ChangeSet, Finding, ProjectFiles, Role


class CppProject:
    def is_source(self, path: str) -> bool:
        return (
            is_code(path)
            or is_cmake(path)
            or is_makefile(path)
            or path in PRESET_FILES
            or path.endswith(".in")
        )

    def inspect(
        self, changes: ChangeSet, files: ProjectFiles, committed: Mapping[str, str]
    ) -> Sequence[Finding]:
        from air_cpp.integrity.inspection import inspect

        return inspect(changes, files, committed)

    def roles(self, changes: ChangeSet, files: ProjectFiles) -> Mapping[str, Role]:
        from air_cpp.integrity.inspection import roles_of

        return roles_of(changes, files)
