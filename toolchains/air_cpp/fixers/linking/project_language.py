"""A target has sources in a language that `project()` does not enable."""

import re

from air_cpp.fixers.building.script_edits import insert_in_list, replace_argument
from air_cpp.fixers.building.scripts import Scripts
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.linking.entities import Entities
from air_cpp.fixers.linking.symbols import undefined_symbol
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Diagnostic

_NO_LANGUAGE = re.compile(
    r"[Cc]an ?not determine link(?:er)? language|No known features for (?:C|CXX) compiler"
    r"|CMAKE_(?:C|CXX)_(?:COMPILE_OBJECT|LINK_EXECUTABLE)"
)
_SUFFIXES = {"C": (".c",), "CXX": (".cc", ".cpp", ".cxx")}


def enable_language(error: Diagnostic, scene: Scene) -> list[Repair]:
    """CMake passes over such sources in silence, so this may show only when their symbols are missed."""
    symbol = undefined_symbol(error)
    if not symbol and not (error.stage == "configure" and _NO_LANGUAGE.search(error.message)):
        return []
    scripts = scene.shared(Scripts)
    project = next((call for call in scripts.named("project") if not call.folder), None)
    if not project:
        return []
    given = [a for a in project.command.arguments[1:] if a.value in (*_SUFFIXES, "NONE")]
    enabled = {
        value for call in (project, *scripts.named("enable_language")) for value in call.command.values
    }
    if not given or enabled.issuperset(_SUFFIXES):
        return []
    if symbol:
        listed = {source for target in scene.model.targets for source in target.sources}
        sources = [e.path for e in scene.shared(Entities).of(symbol) if e.is_exported and e.path in listed]
    else:
        sources = [value for call in scripts.calls for value in call.command.values]
    needed = [
        language
        for language, suffixes in _SUFFIXES.items()
        if language not in enabled and any(source.endswith(suffixes) for source in sources)
    ]
    if not needed:
        return []
    if given[0].value == "NONE":
        edit = replace_argument(project, given[0], needed[0], scene)
    elif needed[0] == "C":
        edit = Edit(project.path, given[0].start, given[0].start, "C ")
    else:
        edit = insert_in_list(project, given, needed[0], scene)
    return [Repair(f"Enable the language {needed[0]}", (edit,), FORCED)]
