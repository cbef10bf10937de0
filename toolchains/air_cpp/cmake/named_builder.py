"""A builder whose first note says which configuration it is."""

import asyncio
import os
import re
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from air_cpp.cmake.builder import CMakeBuilder
from air_cpp.cmake.configure import Recipe
from air_lsp.api import AirError, Build, Limits, Shadow, User, read_text

_NAMES = {"GNU": "GCC"}


class _Compiler(Struct, frozen=True):
    program: str
    name: str


class NamedBuilder(CMakeBuilder):
    def __init__(
        self, recipe: Recipe, shadow: Shadow, limits: Limits, user: User, *, also: str | None = None
    ) -> None:
        """`also` is what the user gave to `--also`: a preset's name, or a compiler's."""
        super().__init__(recipe, shadow, limits, user)
        self._also = also
        self._is_compiler = bool(also and not (recipe.preset and recipe.preset.asked_as == also))
        self._name = also if self._is_compiler else name_of(recipe, shadow.layout.root)
        self.notes.insert(0, f"Not yet built with {self._name}.")

    async def build(self, first: Collection[str] = ()) -> Build:
        build = await super().build(first)
        compiler = await asyncio.to_thread(_compiler_in, self._shadow.copied_build)
        if self._is_compiler and compiler:
            self._check(compiler)
        by = f", by {compiler.name}" if compiler and not self._is_compiler else ""
        self.notes[0] = f"{'Also built' if self._also else 'Built'} with {self._name}{by}."
        return build

    def _check(self, used: _Compiler) -> None:
        asked = (option.partition("=")[2] for option in self._recipe.options if "_COMPILER=" in option)
        if os.path.realpath(used.program) not in map(os.path.realpath, asked):
            raise AirError(
                f"The project or its toolchain file sets the compiler to {used.program}, so Air cannot "
                f"build with {self._also}. Name a preset for that compiler with --also."
            )


def name_of(recipe: Recipe, root: Path) -> str:
    parts = []
    if preset := recipe.preset:
        others = [
            f"{kind} preset {name}"
            for kind, name in (("build", preset.build_name), ("test", preset.test_name))
            if name not in (None, preset.name)
        ]
        parts.append(f"the preset {preset.name}" + f" ({', '.join(others)})" * bool(others))
    if recipe.user_cache:
        folder = recipe.user_cache.folder
        parts.append(
            f"the build directory {folder.relative_to(root) if folder.is_relative_to(root) else folder}"
        )
    return " and ".join(parts) or "the project's defaults"


def _compiler_in(build_dir: Path) -> _Compiler | None:
    """The one that CMake settled on, which a script may have chosen against the cache."""
    for language in ("CXX", "C"):
        files = build_dir.glob(f"CMakeFiles/[0-9]*/CMake{language}Compiler.cmake")
        if file := max(files, key=lambda path: path.stat().st_mtime_ns, default=None):
            facts = dict(
                re.findall(rf'(?m)^set\(CMAKE_{language}_COMPILER(\w*) "(.*)"\)', read_text(file) or "")
            )
            maker = _NAMES.get(facts.get("_ID", ""), facts.get("_ID")) or facts.get("", "")
            return _Compiler(facts.get("", ""), f"{maker} {facts.get('_VERSION', '')}".strip())
    return None
