"""What the build tool knows: which objects were made from which files, and what it generates."""

import asyncio
import os
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from air_cpp.cmake.cache import Cache
from air_cpp.dependencies import Dependencies, Locator, depfile_inputs
from air_lsp.api import AirError, Shadow, read_text

_SECONDS = 120


class BuildGraph:
    """As it is when first asked. After a configure step or a build, make a new one."""

    def __init__(self, shadow: Shadow, cache: Cache, config: str | None) -> None:
        self._shadow = shadow
        self._is_ninja = "Ninja" in cache.get("CMAKE_GENERATOR")
        self._manifest = f"build-{config}.ninja" if config else "build.ninja"
        self._program = cache.get("CMAKE_MAKE_PROGRAM")
        self._objects: Dependencies | None = None
        self.locator = Locator(shadow)

    async def objects(self) -> Dependencies:
        if self._objects is None:
            records = self._ninja_records(await self._ninja("deps")) if self._is_ninja else self._depfiles()
            self._objects = await asyncio.to_thread(self._located, records)
        return self._objects

    async def dependencies(self, names: Collection[str]) -> dict[Path, list[Path]]:
        """For the objects that exist, those of their inputs that have one of these base names."""
        objects = await self.objects()

        def select() -> dict[Path, list[Path]]:
            named = {path for path in set[str]().union(*objects.values()) if path.rpartition("/")[2] in names}
            return {
                Path(output): list(map(Path, found))
                for output, inputs in objects.items()
                if (found := named.intersection(inputs)) and os.path.exists(output)
            }

        return await asyncio.to_thread(select)

    async def generated(self) -> set[Path]:
        """The outputs of custom commands."""
        if self._is_ninja:
            outputs = (await self._ninja("targets", "rule", "CUSTOM_COMMAND")).splitlines()
        else:
            hashes = read_text(self._shadow.copied_build / "CMakeFiles/CMakeRuleHashes.txt") or ""
            outputs = [line.partition(" ")[2] for line in hashes.splitlines() if not line.startswith("#")]
        # An output may itself be a link.
        places = (os.path.split(output) for output in outputs)
        return {Path(self.locator.find(str(self._shadow.build_dir), folder), name) for folder, name in places}

    async def needed(self, targets: Collection[str]) -> dict[Path, str]:
        """Every file that building the targets reads or makes, with its name. Only Ninja can tell."""
        listing = await self._ninja("graph", *(targets or ["all"])) if self._is_ninja else ""
        names = re.findall(r'^"\w+" \[label="(.*)"\]$', listing, re.MULTILINE)
        return {Path(self.locator.find(str(self._shadow.build_dir), name)): name for name in names}

    async def _ninja(self, *tool: str) -> str:
        if not (self._shadow.copied_build / self._manifest).exists():
            return ""
        done = await self._shadow.run([self._program, "-f", self._manifest, "-t", *tool], timeout=_SECONDS)
        if not done.ok and tool[0] == "deps":
            raise AirError(f"Cannot read Ninja's dependency data: {done.output.strip()[:500] or done.ending}")
        return done.output if done.ok else ""

    def _depfiles(self) -> Iterable[tuple[str, str, list[str]]]:
        targets = read_text(self._shadow.copied_build / "CMakeFiles/TargetDirectories.txt") or ""
        for target in map(Path, targets.splitlines()):
            folder = self._shadow.outside(target)
            for depfile in folder.rglob("*.d"):
                inputs = depfile_inputs(read_text(depfile) or "")
                # Make runs the compiler two levels above CMakeFiles/<target>.dir.
                yield (
                    str(target / depfile.relative_to(folder).with_suffix("")),
                    str(target.parent.parent),
                    inputs,
                )

    def _ninja_records(self, listing: str) -> Iterable[tuple[str, str, list[str]]]:
        folder = str(self._shadow.build_dir)
        is_whole = cache(lambda name: os.path.isfile(self.locator.find(folder, name)))
        for record in listing.split("\n\n"):
            heading, *inputs = record.split("\n    ")
            if output := heading.rpartition("\n")[2].rpartition(": #deps")[0]:
                # Ninja splits a path at an apostrophe and some other signs, so it is told to keep depfiles.
                if not all(map(is_whole, inputs)):
                    kept = read_text(Path(self.locator.find(folder, f"{output}.d")))
                    inputs = depfile_inputs(kept) if kept else inputs
                yield output, folder, inputs

    def _located(self, records: Iterable[tuple[str, str, list[str]]]) -> Dependencies:
        find = self.locator.find
        return {
            find(folder, made): [find(folder, name) for name in inputs] for made, folder, inputs in records
        }
