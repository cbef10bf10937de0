"""A script names a target that does not exist: misspelt, renamed, or never imported."""

import re

from air_cpp.cmake_script import read_commands
from air_cpp.filekinds import is_cmake
from air_cpp.fixers.building.likeness import nearest, respelling
from air_cpp.fixers.building.packages import SYSTEM, THIRD_PARTY, package_with_target
from air_cpp.fixers.building.script_edits import replace_argument
from air_cpp.fixers.building.scripts import TARGET_MAKERS, Call, Scripts
from air_cpp.fixers.building.targets import find_package
from air_cpp.fixers.building.unlisted_directory import add_directory_making
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FOLLOWS, FORCED, Basis, Diagnostic, guess

_UNKNOWN = re.compile(
    r'Cannot specify [\w ]+ for target "([^"]+)" which is not built'
    r"|(?:links to|contains):\s+(\S+)\s+but the target was not found"
    r'|links to target "([^"]+)" but the target was not found'
    r"|Can not find target to add properties to: (\S+)"
    r'|given target "([^"]+)" which does not exist'
    r'|non-existent target "([^"]+)"'
    r'|because target "([^"]+)" does not already exist'
    r'|The dependency target "([^"]+)" of target'
    r"|could not find TARGET (\S+)\."
)
_USERS = (
    "set_target_properties",
    "set_property",
    "get_target_property",
    "add_dependencies",
    "install",
    "export",
)


def name_target(error: Diagnostic, scene: Scene) -> list[Repair]:
    found = _UNKNOWN.search(error.message) if error.stage == "configure" else None
    if not found:
        return []
    name = next(filter(None, found.groups()))
    if name in declared_targets(scene):
        return add_directory_making(name, scene)
    renames = rename_target(name, scene)
    return renames if renames or "::" not in name else _import(name, error, scene)


def declared_targets(scene: Scene) -> set[str]:
    scripts = scene.shared(Scripts)
    commands = set(TARGET_MAKERS)
    # A function of the project that makes a target is taken to name it by its first argument.
    while wrappers := {_function_name(call) for call in scripts.named(*commands) if call.function} - commands:
        commands |= wrappers
    makers = (call for call in scripts.named(*commands) if not call.function)
    return {name for call in makers for name in scripts.expand(call.subject, call)}


def rename_target(name: str, scene: Scene) -> list[Repair]:
    scripts, declared = scene.shared(Scripts), declared_targets(scene)
    imported = {
        target for package in (*SYSTEM, *THIRD_PARTY) for _, target in package.libraries if "::" in target
    }
    if name in imported:
        return []
    successors = _successors(name, scene)
    meant = successors or nearest(name, declared | imported)
    if not meant and "::" in name and name.rpartition("::")[2] in declared and not package_with_target(name):
        meant = [name.rpartition("::")[2]]
    own_functions = {call.subject.lower() for call in scripts.named("function", "macro")}
    uses = [
        (call, argument)
        for user in scripts.calls
        if user.command.name.startswith("target_")
        or user.command.name in (*_USERS, *own_functions)
        or "ALIAS" in user.command.values
        for call, argument in scripts.listed(user)
        if argument.value == name
    ]

    def basis(other: str) -> Basis:
        if successors:
            return guess(f"{name} may have been split") if len(successors) > 1 else FOLLOWS
        return FORCED if other == name.rpartition("::")[2] else respelling(name, other, meant)

    return [
        Repair(
            f"Change {name} to {other}",
            tuple(replace_argument(call, argument, other, scene) for call, argument in uses),
            basis(other),
        )
        for other in meant
    ]


def _function_name(call: Call) -> str:
    return "".join(call.function.values[:1]).lower() if call.function else ""


def _successors(name: str, scene: Scene) -> list[str]:
    """The target that the user has just made in place of this one."""
    before, after = set[str](), set[str]()
    for change in scene.recent:
        for names, text in ((before, change.before), (after, change.after)) if is_cmake(change.path) else ():
            names.update(
                c.values[0] for c in read_commands(text or "") if c.name in TARGET_MAKERS and c.values
            )
    return sorted(after - before) if name in before - after else []


def _import(name: str, error: Diagnostic, scene: Scene) -> list[Repair]:
    scripts = scene.shared(Scripts)
    package = package_with_target(name)
    module = package.module if package and package.module else name.partition("::")[0]
    projects = {value for call in scripts.named("project") for value in scripts.expand(call.subject, call)}
    if module in projects:
        return []
    users = [call for call in scripts.calls if name in call.command.values and not call.function]
    firsts = {call.path: call for call in reversed(users or scripts.blamed(error)[-1:])}
    edits = tuple(edit for call in firsts.values() for edit in find_package(module, call, scene))
    return [Repair(f"Find the package {module}", edits, FORCED)]
