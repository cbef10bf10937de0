"""Build files that are not CMake scripts: presets and plain Makefiles."""

import json
import posixpath
import re
from collections.abc import Iterator

from air_cpp.integrity.findings import certainty
from air_cpp.integrity.flags import Flag, flags_in, inspect_flags
from air_cpp.integrity.switches import Switch, inspect_switches
from air_lsp.api import BOM, FileChange, Finding


def is_presets(path: str) -> bool:
    return posixpath.basename(path) in ("CMakePresets.json", "CMakeUserPresets.json")


def is_makefile(path: str) -> bool:
    return posixpath.basename(path) in ("Makefile", "makefile", "GNUmakefile") or path.endswith(".mk")


def inspect_makefile(change: FileChange) -> Iterator[Finding]:
    before, after = (re.sub(r"(?<!\\)#.*", "", text or "") for text in (change.before, change.after))
    return inspect_flags(_flags(change.path, before), _flags(change.path, after))


def inspect_presets(change: FileChange) -> Iterator[Finding]:
    before, after = change.before or "", change.after or ""
    yield from inspect_flags(_flags(change.path, before), _flags(change.path, after))
    old, new = _settings(change.path, before), _settings(change.path, after)
    if not old and before.strip():
        return
    yield from inspect_switches(list(old.values()), list(new.values()))
    for key, setting in new.items():
        if "filter" in key and (key not in old or old[key].value != setting.value):
            yield certainty(setting, f"the filter `{setting.value}` leaves tests out")


def _flags(path: str, text: str) -> list[Flag]:
    lines = enumerate(text.split("\n"), 1)
    return [Flag(path, number, flag) for number, line in lines for flag in flags_in(line)]


def _settings(path: str, text: str) -> dict[tuple[str, ...], Switch]:
    try:
        document = json.loads(text.removeprefix(BOM))
    except ValueError:
        return {}
    settings = {}
    for key, value in _leaves(document, ()):
        if "cacheVariables" in key[:-1] or "filter" in key:
            name = key[-2] if key[-1] == "value" else key[-1]
            # The JSON reader keeps no positions, so look for the name after its preset's.
            start = text.find(f'"{name}"', max(0, text.find(f'"{key[min(1, len(key) - 1)]}"')))
            settings[key] = Switch(path, text.count("\n", 0, start) + 1, name, value)
    return settings


def _leaves(node: object, key: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Presets are keyed by name, so that their order does not matter."""
    if isinstance(node, dict):
        for name, child in node.items():
            yield from _leaves(child, (*key, name))
    elif isinstance(node, list):
        for child in node:
            yield from _leaves(child, (*key, str(child.get("name")) if isinstance(child, dict) else ""))
    else:
        yield key, str(node)
