"""What C and C++ projects have in common, however they are built."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from air_cpp.cmake.presets import PRESET_FILES
from air_cpp.filekinds import MAKEFILES, is_cmake, is_code
from air_lsp.api import ChangeSet, Finding, ProjectFiles


class CppProject:
    def is_source(self, path: str) -> bool:
        is_script = is_cmake(path) or path in PRESET_FILES or PurePosixPath(path).name in MAKEFILES
        return is_code(path) or is_script or path.endswith((".in", ".mk"))

    def inspect(
        self, changes: ChangeSet, files: ProjectFiles, committed: Mapping[str, str]
    ) -> Sequence[Finding]:
        from air_cpp.integrity.inspection import inspect

        return inspect(changes, files, committed)
