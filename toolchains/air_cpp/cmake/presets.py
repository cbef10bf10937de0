"""As much of `CMakePresets.json` as finds a preset's build directory. CMake itself applies the rest."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from air_lsp.api import BOM, read_text

PRESET_FILES = ("CMakePresets.json", "CMakeUserPresets.json")


class Step(Struct, frozen=True, kw_only=True):
    """What a preset asks of one program, with its macros expanded. Paths are the user's own."""

    # None takes a variable away.
    environment: Mapping[str, str | None] = {}
    # For `cmake --build`, or for `ctest`.
    options: tuple[str, ...] = ()
    # Of a multi-config generator.
    configuration: str | None = None
    targets: tuple[str, ...] = ()
    jobs: int | None = None
    # For one test.
    seconds: float | None = None


class Preset(Struct, frozen=True):
    """A configure preset, with the build and test presets that go with it."""

    name: str
    generator: str | None
    build_dir: Path | None
    build: Step = Step()
    test: Step = Step()


def read_presets(root: Path) -> dict[str, Preset]:
    """The configure presets that are not hidden. A broken file has none here; CMake says why."""
    declared: dict[str, dict[str, Any]] = {}
    pending, seen = [root / name for name in PRESET_FILES], set()
    while pending:
        path = pending.pop(0).resolve()
        if path in seen:
            continue
        seen.add(path)
        try:
            document = json.loads((read_text(path) or "{}").removeprefix(BOM))
            pending += [path.parent / included for included in document.get("include", [])]
            declared |= {preset["name"]: preset for preset in document.get("configurePresets", [])}
        except (ValueError, AttributeError, KeyError, TypeError):
            continue
    return {
        name: _resolve(root, name, declared) for name, preset in declared.items() if not preset.get("hidden")
    }


def _resolve(root: Path, name: str, declared: dict[str, dict[str, Any]]) -> Preset:
    lineage = _lineage(name, declared, ())
    generator, folder = (
        next((str(preset[key]) for preset in lineage if key in preset), None)
        for key in ("generator", "binaryDir")
    )
    macros = {
        "sourceDir": str(root),
        "sourceParentDir": str(root.parent),
        "sourceDirName": root.name,
        "presetName": name,
        "generator": generator or "",
        "hostSystemName": os.uname().sysname,
    }

    def expand(macro: re.Match[str]) -> str:
        return os.environ.get(macro[2], "") if macro[1] else macros.get(macro[2], macro[0])

    return Preset(name, generator, root / re.sub(r"\$(p?env)?\{(\w+)\}", expand, folder) if folder else None)


def _lineage(name: str, declared: dict[str, dict[str, Any]], heirs: tuple[str, ...]) -> list[dict[str, Any]]:
    if name not in declared or name in heirs:
        return []
    parents = declared[name].get("inherits", [])
    names = parents if isinstance(parents, list) else [parents]
    return [declared[name], *(p for parent in names for p in _lineage(str(parent), declared, (*heirs, name)))]
