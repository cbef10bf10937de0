"""An installed library defines the symbol, and the target that uses it does not link it."""

import os
import re
from pathlib import Path

from air_cpp.fixers.building.packages import SYSTEM, THIRD_PARTY, Package
from air_cpp.fixers.building.scripts import Scripts
from air_cpp.fixers.building.targets import find_package, link
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.linking.entities import Entities
from air_cpp.fixers.linking.objects import Objects, list_symbols
from air_cpp.fixers.linking.symbols import comparable, undefined_symbol
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Diagnostic

_SEARCH_PATH = re.compile(r"^libraries: =?(.*)$", re.MULTILINE)


def link_system_library(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = undefined_symbol(error)
    if not symbol or symbol.text == "main" or not scene.model.targets or not scene.commands:
        return []
    if any(entity.is_definition for entity in scene.shared(Entities).of(symbol)):
        return []
    provider = scene.shared(_providers).get(comparable(symbol.text))
    if not provider:
        return []
    package, library = provider
    users = scene.shared(Objects).users(symbol, error)
    edits = [edit for user in users for edit in link(user, library, "PRIVATE", scene)]
    if edits and package.module:
        makers = filter(None, map(scene.shared(Scripts).maker, users))
        firsts = {maker.path: maker for maker in sorted(makers, key=lambda call: -call.command.start)}
        edits += [edit for maker in firsts.values() for edit in find_package(package.module, maker, scene)]
    return [Repair(f"Link {' and '.join(user.name for user in users)} to {library}", tuple(edits), FORCED)]


def _providers(scene: Scene) -> dict[str, tuple[Package, str]]:
    """Each symbol of the installed libraries that Air knows, with what to link for it."""
    search = _SEARCH_PATH.search(scene.run([scene.commands[0].argv[0], "-print-search-dirs"]).output)
    folders = [Path(folder) for folder in (search[1].split(os.pathsep) if search else ())]
    files = {
        str(file): (package, target)
        for package in (*SYSTEM, *THIRD_PARTY)
        for name, target in package.libraries
        if (file := _library_file(name, folders))
    }
    shared = [file for file in files if not file.endswith(".a")]
    archives = [file for file in files if file.endswith(".a")]
    providers: dict[str, tuple[Package, str]] = {}
    for options, group in ((["-D"], shared), ([], archives)):
        for place, _, name in list_symbols(["--defined-only", *options, *group], scene) if group else ():
            if provider := files.get(place.partition(":")[0]):
                providers.setdefault(name, provider)
    return providers


def _library_file(name: str, folders: list[Path]) -> Path | None:
    for folder in folders:
        shared, archive = folder / f"lib{name}.so", folder / f"lib{name}.a"
        if shared.is_symlink() and shared.exists():
            return shared
        if shared.exists() or archive.exists():
            # The unversioned file may be a linker script, which `nm` cannot read.
            return min(folder.glob(f"lib{name}.so.*"), default=archive if archive.exists() else shared)
    return None
