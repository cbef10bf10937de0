"""What a build needs from outside the project, so that a sandbox can show it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from air_cpp.cmake.cache import Cache
from air_lsp.api import read_text

VARIABLES = (
    *("CCACHE_*", "DISTCC_*", "ICECC_*"),
    *("CC", "CXX", "ASM", "CUDACXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "ASMFLAGS", "CUDAFLAGS"),
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_*"),
    *(
        "CMAKE_*",
        "*_ROOT",
        "CONAN_HOME",
        "CPM_SOURCE_CACHE",
        "CONDA_PREFIX",
        "NIX_*",
        "SDKROOT",
        "*SAN_OPTIONS",
    ),
)

_PACKAGE_STORES = (".conan2/p", ".conan/data", ".cmake/packages", ".hunter", ".cache/CPM")
_PATH_VARIABLES = (
    *("CC", "CXX", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"),
    *("PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE", "VCPKG_ROOT", "CPM_SOURCE_CACHE"),
)
_PATH_OPTION = re.compile(r' (?:-I|-L|-isystem |--sysroot=)(?:"(/[^"]+)"|(/\S+))')
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "share", "include", "scripts")


def readable_paths(root: Path, cache: Cache | None) -> tuple[Path, ...]:
    """Only the user's own environment and build directory count: a candidate cannot widen this."""
    named = {part for name in _PATH_VARIABLES for part in os.environ.get(name, "").split(os.pathsep)}
    if cache:
        named |= {part for value in cache.values.values() for part in value.split(";")}
        named |= {
            quoted or bare for text in _flag_files(cache) for quoted, bare in _PATH_OPTION.findall(text)
        }
    paths = {Path(name) for name in named if name.startswith("/") and not Path(name).is_relative_to(root)}
    stores = (Path.home() / store for store in _PACKAGE_STORES)
    return (*stores, *sorted({needed for path in paths for needed in _with_installation(path)}))


def _flag_files(cache: Cache) -> Iterator[str]:
    targets = (read_text(cache.folder / "CMakeFiles/TargetDirectories.txt") or "").splitlines()
    files = (
        cache.folder / "build.ninja",
        *cache.folder.glob("CMakeFiles/impl-*.ninja"),
        *(Path(target, "flags.make") for target in targets),
    )
    return (read_text(file) or "" for file in files)


def _with_installation(path: Path) -> Iterator[Path]:
    """A compiler, a library or a package's config file is of no use without what was installed with it."""
    if os.path.exists(path):
        yield path
        if not path.is_dir():
            yield path.parent
        if part := next((p for p in (path, *path.parents) if p.name in _PARTS_OF_A_PREFIX), None):
            yield from (part.parent, *(part.parent / name for name in _PARTS_OF_A_PREFIX))
