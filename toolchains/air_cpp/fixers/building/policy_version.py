"""CMake 4 refuses a project that asks for the behaviour of a version before 3.5."""

import re

from air_cpp.fixers.building.script_edits import replace_argument
from air_cpp.fixers.building.scripts import Scripts
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Diagnostic

_REMOVED = re.compile(r"Compatibility with CMake < ([\d.]+) has been removed")


def raise_policy_version(error: Diagnostic, scene: Scene) -> list[Repair]:
    removed = _REMOVED.match(error.message)
    call = scene.shared(Scripts).at(error.file, error.line) if removed else None
    if not (removed and call and call.subject == "VERSION" and len(call.command.arguments) > 1):
        return []
    argument = call.command.arguments[1]
    # With a range, the project still configures with the old versions that it supported.
    versions = f"{argument.value.partition('...')[0]}...{removed[1]}"
    return [Repair(f"Ask for CMake {versions}", (replace_argument(call, argument, versions, scene),), FORCED)]
