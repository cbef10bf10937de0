"""Configures the shadow's build directory like the user's, without writing a path to theirs into it."""

import re
import shutil
from pathlib import Path

from air_cpp.cmake.cache import ENTRY, Cache
from air_cpp.compile_commands import parse_commands, read_commands
from air_lsp.api import Shadow, encode, read_text


def seeded_cache(user_cache: Cache, shadow: Shadow) -> str:
    text = relocated(user_cache.text, user_cache, shadow)
    if shadow.build_dir == user_cache.folder:
        return text
    forced = {"CMAKE_CACHEFILE_DIR": shadow.build_dir, "FETCHCONTENT_BASE_DIR": shadow.build_dir / "_deps"}
    return ENTRY.sub(
        lambda e: f"{e['name']}:{e['type']}={forced[e['name']]}" if e["name"] in forced else e[0], text
    )


def seed_build_directory(user_cache: Cache, shadow: Shadow) -> None:
    """What a first configure would spend its time on: detecting compilers, and downloading."""
    for file in user_cache.folder.glob("CMakeFiles/[0-9]*/*.cmake"):
        copy = shadow.copied_build / file.relative_to(user_cache.folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(encode(relocated(read_text(file) or "", user_cache, shadow)))
    if downloads := user_cache.get("FETCHCONTENT_BASE_DIR"):
        for sources in Path(downloads).glob("*-src"):
            copy = shadow.copied_build / "_deps" / sources.name
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(sources, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))


def without_options(cache_text: str) -> str:
    """A cache that remembers what was detected and not what was chosen, so a changed default counts."""

    def is_option(entry: re.Match[str]) -> bool:
        is_tool = re.fullmatch(r"CMAKE_\w+_COMPILER|CMAKE_TOOLCHAIN_FILE|CMAKE_MAKE_PROGRAM", entry["name"])
        return entry["type"] in ("BOOL", "STRING", "UNINITIALIZED") and not is_tool

    entries = list(ENTRY.finditer(cache_text))
    options = {entry["name"] for entry in entries if is_option(entry)}
    kept = (e for e in entries if re.sub(r"-(ADVANCED|STRINGS|MODIFIED)$", "", e["name"]) not in options)
    return "".join(f"{entry[0]}\n" for entry in kept)


def differing_commands(user_cache: Cache, shadow: Shadow) -> list[str]:
    """A note if the shadow compiles a file differently from the user's own build."""
    text = read_text(user_cache.folder / "compile_commands.json") or "[]"
    theirs = {c.output: c for c in parse_commands(relocated(text, user_cache, shadow))}
    for ours in read_commands(shadow.copied_build):
        if ours.output in theirs and (words := set(ours.argv) ^ set(theirs[ours.output].argv)):
            difference = shadow.with_real_paths(" ".join(sorted(words)))
            return [
                f"Air's copy compiles {ours.file.name} differently from your last configure: {difference}"
            ]
    return []


def relocated(text: str, user_cache: Cache, shadow: Shadow) -> str:
    if shadow.mode == "bound":
        return text
    moves = {
        str(user_cache.build_dir): str(shadow.build_dir),
        str(user_cache.source_dir): str(shadow.source_dir),
    }
    if user_cache.folder != shadow.layout.root:
        moves |= {path: path for path in _put_there_by_a_package_manager(user_cache)}
    longest_first = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    return re.sub(
        rf"(?<![\w.+~-])(?:{longest_first})(?![\w.+~-])|(?<=-[IL])(?:{longest_first})\b",
        lambda m: moves[m[0]],
        text,
    )


def _put_there_by_a_package_manager(cache: Cache) -> list[str]:
    """Conan writes into the build directory before CMake runs. Those files are only read."""
    packages = [
        value
        for name, value in cache.values.items()
        if name.endswith("_DIR") and "/_deps/" not in value and value.startswith(f"{cache.build_dir}/")
        if any(Path(value).glob("*[cC]onfig.cmake")) and not name.endswith("_BINARY_DIR")
    ]
    toolchain = cache.get("CMAKE_TOOLCHAIN_FILE")
    return [*packages, *([toolchain] if toolchain.startswith(f"{cache.build_dir}/") else [])]
