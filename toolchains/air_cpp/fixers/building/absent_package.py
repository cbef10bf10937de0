"""What the project needs from outside is not installed."""

import posixpath
import re

from air_cpp.fixers.building.likeness import nearest, respelling
from air_cpp.fixers.building.packages import SYSTEM, THIRD_PARTY
from air_cpp.fixers.building.script_edits import replace_argument
from air_cpp.fixers.building.scripts import Scripts
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic, OutsideCause

_NOT_FOUND = re.compile(
    r'Could not find a (?:package )?configuration file (?:provided by|for package) "([^"]+)"'
    r"|Could NOT find (\w+)"
)
_NO_PC_FILE = re.compile(r"A required package was not found|required packages were not found")
_SLIP = 0.85


def explain_package(error: Diagnostic, scene: Scene) -> list[Repair]:
    if error.stage != "configure":
        return []
    if _NO_PC_FILE.search(error.message):
        raise OutsideCause(
            f"pkg-config cannot find a package that {error.place} requires. "
            "Install its development files, or add their folder to PKG_CONFIG_PATH."
        )
    found = _NOT_FOUND.search(error.message)
    if not found:
        return []
    name, scripts = found[1] or found[2], scene.shared(Scripts)
    packages = {package.module: package for package in (*SYSTEM, *reversed(THIRD_PARTY)) if package.module}
    own_files = {f"Find{name}.cmake", f"{name}Config.cmake", f"{name.lower()}-config.cmake"}
    if name == "Threads" or (found[1] and own_files.intersection(map(posixpath.basename, scene.cmake_paths))):
        return []
    meant = [] if name in packages or found[2] else nearest(name, packages, _SLIP)
    calls = [call for call in scripts.named("find_package") if call.subject == name]
    # Another version of a package, such as SDL3 beside SDL2, is no slip.
    if meant and not name[-1].isdigit() and name.lower().startswith(meant[0][:2].lower()):
        edits = tuple(replace_argument(call, call.command.arguments[0], meant[0], scene) for call in calls)
        return [Repair(f"Change {name} to {meant[0]}", edits, respelling(name, meant[0], meant[:1]))]
    general = f"Install its development files, or add their prefix to CMAKE_PREFIX_PATH (or set {name}_DIR)."
    remedy = packages[name].remedy if name in packages else general
    raise OutsideCause(f"CMake cannot find the package {name} as {error.place} requires it. {remedy}")
