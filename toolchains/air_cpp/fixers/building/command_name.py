"""An unknown command: its module is not included, or it is misspelt."""

import posixpath
import re

from air_cpp.fixers.building.likeness import nearest, respelling
from air_cpp.fixers.building.script_edits import command_before
from air_cpp.fixers.building.scripts import Call, Scripts, relative
from air_cpp.fixers.building.targets import find_package
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Diagnostic

_UNKNOWN = re.compile(r'Unknown CMake command "(\w+)"')
_MODULES = {
    "fetchcontent_": "FetchContent",
    "externalproject_": "ExternalProject",
    "gtest_discover_tests": "GoogleTest",
    "gtest_add_tests": "GoogleTest",
    "configure_package_config_file": "CMakePackageConfigHelpers",
    "write_basic_package_version_file": "CMakePackageConfigHelpers",
    "cmake_push_check_state": "CMakePushCheckState",
    "cmake_print_": "CMakePrintHelpers",
    "check_ipo_supported": "CheckIPOSupported",
    "find_dependency": "CMakeFindDependencyMacro",
    "cpack_add_component": "CPackComponent",
    "add_feature_info": "FeatureSummary",
    "catch_discover_tests": "Catch",
}


def know_command(error: Diagnostic, scene: Scene) -> list[Repair]:
    found = _UNKNOWN.search(error.message) if error.stage == "configure" else None
    scripts = scene.shared(Scripts) if found else None
    call = scripts.at(error.file, error.line) if scripts else None
    if not found or not scripts or not call:
        return []
    name = found[1].lower()
    if name.startswith(("pkg_check_modules", "pkg_search_module")):
        return [Repair("Find the package PkgConfig", find_package("PkgConfig", call, scene), FORCED)]
    definitions = {c.subject.lower(): c for c in scripts.named("function", "macro")}
    if name in definitions:
        path = definitions[name].path
        if path == call.path or not path.endswith(".cmake"):
            return []
        return [_include(_spelling(path, call, scripts), scripts.blamed(error)[-1], scene)]
    # Most modules are named after their command.
    modules = {module.lower(): module for module in _cmake_list("--help-module-list", scene)}
    known = (module for prefix, module in _MODULES.items() if name.startswith(prefix))
    if module := next(known, modules.get(name.replace("_", ""))):
        return [_include(module, call, scene)]
    meant = nearest(name, [*_cmake_list("--help-command-list", scene), *definitions])
    uses = scripts.named(name)
    return [
        Repair(
            f"Change {found[1]} to {other}",
            tuple(
                Edit(
                    c.path,
                    c.command.start,
                    c.command.start + len(name),
                    other.upper() if found[1].isupper() else other,
                )
                for c in uses
            ),
            respelling(name, other, meant),
        )
        for other in meant
    ]


def _cmake_list(option: str, scene: Scene) -> list[str]:
    done = scene.run(["cmake", option])
    return done.output.split() if done.ok else []


def _spelling(module: str, call: Call, scripts: Scripts) -> str:
    searched = {
        path
        for c in scripts.calls
        if "CMAKE_MODULE_PATH" in c.command.values
        for v in c.command.values[1:]
        for path in scripts.paths(v, c)
    }
    if posixpath.dirname(module) in searched:
        return posixpath.basename(module).removesuffix(".cmake")
    return relative(module, call.folder)


def _include(module: str, user: Call, scene: Scene) -> Repair:
    outermost = Call(user.path, user.command.blocks[0]) if user.command.blocks else user
    anchor = outermost if outermost.command.name not in ("else", "elseif") else user
    return Repair(f"Include {module}", (command_before(anchor, "include", module, scene),), FORCED)
