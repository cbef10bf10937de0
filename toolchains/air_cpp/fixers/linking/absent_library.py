"""The linker cannot find a `-l` library."""

import posixpath
import re

from air_cpp.fixers.building.likeness import nearest
from air_cpp.fixers.building.packages import package_with_library
from air_cpp.fixers.building.repairs import Repair
from air_cpp.fixers.building.target_name import declared_targets, rename_target
from air_cpp.fixers.building.unlisted_directory import add_directory_making
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic, OutsideCause

_ABSENT = re.compile(r"cannot find library '-l([^']+)'")


def find_library(error: Diagnostic, scene: Scene) -> list[Repair]:
    """CMake passes any name that is not a target to the linker, so this is how a misspelt one shows."""
    found = _ABSENT.match(error.message) if error.stage == "link" else None
    if not found:
        return []
    name = found[1]
    declared = declared_targets(scene)
    if name in declared:
        return add_directory_making(name, scene)
    package = package_with_library(name)
    if not package:
        return rename_target(name, scene)
    in_tree = any(posixpath.basename(path).startswith(f"lib{name}.") for path in scene.files.paths())
    if in_tree or nearest(name, declared):
        return rename_target(name, scene)
    raise OutsideCause(f"The linker cannot find lib{name}. {package.remedy}")
