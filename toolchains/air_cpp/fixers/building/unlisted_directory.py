"""A directory makes a target that others use, and no script adds that directory."""

from air_cpp.fixers.building.script_edits import command_before
from air_cpp.fixers.building.scripts import TARGET_MAKERS, Scripts, is_within, relative
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED


def add_directory_making(name: str, scene: Scene) -> list[Repair]:
    scripts = scene.shared(Scripts)
    makers = [call for call in scripts.named("add_library") if scripts.expand(call.subject, call) == [name]]
    if len(makers) != 1 or not (folder := makers[0].folder) or not makers[0].path.endswith("/CMakeLists.txt"):
        return []
    if any(folder in scripts.paths(call.subject, call) for call in scripts.named("add_subdirectory")):
        return []
    anchors = [
        call
        for call in scripts.named("add_subdirectory", *TARGET_MAKERS)
        if call.path.endswith("CMakeLists.txt") and call.folder != folder and is_within(folder, call.folder)
        if not call.command.blocks
    ]
    anchor = min(anchors, key=lambda call: (-len(call.folder), call.command.start), default=None)
    if not anchor:
        return []
    edit = command_before(anchor, "add_subdirectory", relative(folder, anchor.folder), scene)
    return [Repair(f"Add the subdirectory {folder}", (edit,), FORCED)]
