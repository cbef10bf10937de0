"""What a CMake build reads besides the files that its compilers list."""

import re
from pathlib import Path

from air_cpp.cmake.cache import Cache
from air_cpp.cmake.file_api import Model
from air_cpp.cmake.trace import Trace
from air_cpp.dependencies import Locator, linked_files, linked_folders
from air_lsp.api import Shadow

_WORD = re.compile(r'(?:"[^"]*"|\S)+')


def compilers(cache: Cache, locator: Locator) -> set[str]:
    paths = (path for name, path in cache.values.items() if re.fullmatch(r"CMAKE_[A-Z]+_COMPILER", name))
    return {locator.find("/", path) for path in paths if path[:1] == "/"}


def linked_include_folders(model: Model, shadow: Shadow) -> set[str]:
    folders = {folder for target in model.targets for folder in target.include_dirs}
    return linked_folders(folder for folder in folders if not Path(folder).is_relative_to(shadow.layout.root))


def other_inputs(model: Model, cache: Cache, trace: Trace, shadow: Shadow, locator: Locator) -> set[str]:
    """Scripts, tools, libraries and whatever else `find_*` found, as Air finds them."""
    named = {value for value in cache.values.values() if value[:1] == "/" and Path(value).is_file()}
    named |= {*model.inputs, *model.outside_inputs, *trace.outside_inputs}
    inputs = {locator.find(str(shadow.source_dir), name) for name in named}
    for folder, options in {(target.folder, target.link_options) for target in model.targets}:
        words = [word.replace('"', "") for word in _WORD.findall(options)]
        inputs |= linked_files(words, f"{shadow.build_dir}/{folder}", locator)
    return inputs | linked_include_folders(model, shadow)
