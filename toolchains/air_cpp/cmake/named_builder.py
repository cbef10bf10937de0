"""Builders whose first note says which configuration they are."""

import asyncio
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from msgspec import Struct, structs

from air_cpp.cmake.builder import CMakeBuilder
from air_cpp.cmake.configure import Configuration, Recipe
from air_lsp.api import AirError, Build, Limits, Shadow, User, read_text

_NAMES = {"GNU": "GCC"}


class _Compiler(Struct, frozen=True):
    program: str
    name: str


class NamedBuilder(CMakeBuilder):
    def __init__(self, recipe: Recipe, shadow: Shadow, limits: Limits, user: User, *, is_first: bool) -> None:
        super().__init__(recipe, shadow, limits, user)
        self._verb = "Built" if is_first else "Also built"
        self._name = name_of(recipe, shadow.layout.root)
        self.notes.insert(0, f"Not yet built with {self._name}.")

    async def build(self, first: Collection[str] = ()) -> Build:
        build = await super().build(first)
        compiler = await asyncio.to_thread(_compiler_in, self._shadow.copied_build)
        self.notes[0] = f"{self._verb} with {self._name}{f', by {compiler.name}' if compiler else ''}."
        return build


class OtherCompilerBuilder(CMakeBuilder):
    """The first configuration, with the compiler that `--also` names."""

    def __init__(
        self,
        name: str,
        recipe: Recipe,
        choices: Callable[[], list[str]],
        shadow: Shadow,
        limits: Limits,
        user: User,
    ) -> None:
        super().__init__(recipe, shadow, limits, user)
        self._name = name
        self._choices = choices
        self.notes.insert(0, f"Not yet built with {name}.")

    async def build(self, first: Collection[str] = ()) -> Build:
        own = self._recipe.options
        recipe = structs.replace(self._recipe, options=(*await asyncio.to_thread(self._choices), *own))
        self._configuration = Configuration(recipe, self._shadow, self._limits, self._user)
        build = await super().build(first)
        used = await asyncio.to_thread(_compiler_in, self._shadow.copied_build)
        if used and not any(_is_same(used.program, option.partition("=")[2]) for option in own):
            raise AirError(
                f"The project or its toolchain file sets the compiler to {used.program}, so Air cannot "
                f"build with {self._name}. Name a preset for that compiler with --also."
            )
        self.notes[0] = f"Also built with {self._name}."
        return build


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


def _is_same(program: str, other: str) -> bool:
    return os.path.realpath(program) == os.path.realpath(other)
