"""What a build needs from outside the project, so that a sandbox can show it."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from air_cpp.cmake import vcpkg
from air_cpp.cmake.cache import Cache
from air_cpp.cmake.presets import TOOLCHAIN, Preset
from air_lsp.api import is_secret_variable, read_text

VARIABLES = (
    *("VCPKG_DEFAULT_*TRIPLET", "VCPKG_OVERLAY_*", "VCPKG_FORCE_SYSTEM_BINARIES", "VCPKG_DISABLE_METRICS"),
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
    *("VCPKG_DOWNLOADS", "VCPKG_OVERLAY_PORTS", "VCPKG_OVERLAY_TRIPLETS"),
    *("CC", "CXX", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"),
    *("PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE", "VCPKG_ROOT", "CPM_SOURCE_CACHE"),
)
_PATH_OPTION = re.compile(r' (?:-I|-L|-isystem |--sysroot=)(?:"(/[^"]+)"|(/\S+))')
_ABSOLUTE = re.compile(r"(?:^|(?<=[\s:;=,\"'(])|(?<=-[ILB]))/[^\s:;,\"'()$]+")
_ENV = re.compile(r"\$ENV\{(\w+)\}")
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "share", "include", "scripts")


def passed_variables(cache: Cache | None, presets: Sequence[Preset]) -> tuple[str, ...]:
    """With those that the user's presets and toolchain files read, unless they are named like secrets."""
    named = {name for preset in presets for name in preset.variables}
    named |= {name for file in _toolchain_files(cache, presets) for name in _ENV.findall(_text(file))}
    return (
        *VARIABLES,
        *sorted(n for n in named if re.fullmatch(r"[\w.-]+", n) and not is_secret_variable(n)),
    )


def readable_paths(root: Path, cache: Cache | None, presets: Sequence[Preset] = ()) -> tuple[Path, ...]:
    """Only the user's own environment, presets and build directory count: a candidate cannot widen this."""
    named = {part for name in _PATH_VARIABLES for part in os.environ.get(name, "").split(os.pathsep)}
    if cache:
        named |= {part for value in cache.values.values() for part in value.split(";")}
        named |= {
            quoted or bare for text in _flag_files(cache) for quoted, bare in _PATH_OPTION.findall(text)
        }
    named |= set(map(str, _toolchain_files(cache, presets)))
    paths = {Path(name) for name in named if name.startswith("/") and not Path(name).is_relative_to(root)}
    stores = (Path.home() / store for store in _PACKAGE_STORES)
    needed = {needed for path in paths for needed in _with_installation(path)}
    for path in _named_by(cache, presets):
        if not path.is_relative_to(root):
            needed.update(_with_installation(path, with_folder=False))
    if (root / vcpkg.MANIFEST).exists():
        needed.add(vcpkg.binary_cache())
    if conan := os.environ.get("CONAN_HOME"):
        needed.add(Path(conan, "p"))
    return (*stores, *sorted(needed))


def _named_by(cache: Cache | None, presets: Sequence[Preset]) -> set[Path]:
    """The absolute paths in the presets and the toolchain files."""
    texts = [
        _ENV.sub(lambda found: os.environ.get(found[1], "$"), re.sub(r"(?m)^\s*#.*", "", _text(file)))
        for file in _toolchain_files(cache, presets)
    ]
    for preset in presets:
        texts += [*map(str, preset.files), *preset.test.options]
        texts += [value for name, value in preset.cache_variables.items() if name != "CMAKE_INSTALL_PREFIX"]
        for step in (preset.configure, preset.build, preset.test):
            texts += filter(None, step.environment.values())
    # A path may hold spaces if it is a whole value, or quoted.
    parts = {part for text in texts for part in (*re.split(r'[:;"]', text), *_ABSOLUTE.findall(text))}
    return {Path(os.path.normpath(part)) for part in parts if part.startswith("/")}


def _toolchain_files(cache: Cache | None, presets: Sequence[Preset]) -> set[Path]:
    settings = [os.environ, *([cache.values] if cache else []), *(p.cache_variables for p in presets)]
    settings += [{n: v for n, v in p.configure.environment.items() if v} for p in presets]
    names = (
        values.get(name, "") for values in settings for name in (TOOLCHAIN, "VCPKG_CHAINLOAD_TOOLCHAIN_FILE")
    )
    return {Path(name) for name in names if name.startswith("/")}


def _text(file: Path) -> str:
    return (read_text(file) or "") if os.access(file, os.R_OK) and file.is_file() else ""


def _flag_files(cache: Cache) -> Iterator[str]:
    targets = (read_text(cache.folder / "CMakeFiles/TargetDirectories.txt") or "").splitlines()
    files = (
        cache.folder / "build.ninja",
        *cache.folder.glob("CMakeFiles/impl-*.ninja"),
        *(Path(target, "flags.make") for target in targets),
    )
    return (read_text(file) or "" for file in files)


def _with_installation(path: Path, *, with_folder: bool = True) -> Iterator[Path]:
    """A compiler, a library or a package's config file is of no use without what was installed with it."""
    if os.path.exists(path):
        yield path
        if with_folder and not path.is_dir():
            yield path.parent
        if part := next((p for p in (path, *path.parents) if p.name in _PARTS_OF_A_PREFIX), None):
            yield from (part.parent, *(part.parent / name for name in _PARTS_OF_A_PREFIX))
