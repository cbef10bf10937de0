"""Targets and configure inputs, from CMake's file API."""

import json
import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from air_lsp.api import Shadow, decode

_API = ".cmake/api/v1"
_CLIENT = "client-air"


class Target(Struct, frozen=True, kw_only=True):
    """Paths of sources and scripts are relative to the root, unless they lie outside it."""

    name: str
    type: str
    # Relative to the build directory.
    folder: str
    artifacts: tuple[str, ...]
    sources: tuple[str, ...]
    include_dirs: tuple[str, ...]
    dependencies: tuple[str, ...]
    # The script and line of the command that made it, then of each call that led there.
    origins: tuple[tuple[str, int], ...]
    link_options: str = ""

    def makes(self, output: str | None) -> bool:
        return output in self.artifacts or f"CMakeFiles/{self.name}.dir/" in (output or "")


class Model(Struct, frozen=True):
    targets: tuple[Target, ...] = ()
    # The project's own files that the configure step read.
    inputs: frozenset[str] = frozenset()
    folders: tuple[str, ...] = ()
    # The absolute paths of the other files that it read, without CMake's own.
    outside_inputs: frozenset[str] = frozenset()


def request(build_dir: Path) -> None:
    query = build_dir / _API / "query" / _CLIENT
    query.mkdir(parents=True, exist_ok=True)
    for kind in ("codemodel-v2", "cmakeFiles-v1"):
        (query / kind).touch()


def read_model(shadow: Shadow, config: str | None) -> Model:
    """As of the last configure that succeeded; empty if there was none."""
    replies = shadow.copied_build / _API / "reply"

    def load(name: str) -> Any:
        return json.loads(decode((replies / name).read_bytes()))

    index = max(replies.glob("index-*.json"), default=None)
    ours = load(index.name)["reply"].get(_CLIENT) if index else None
    if not ours:
        return Model()
    configurations = load(ours["codemodel-v2"]["jsonFile"])["configurations"]
    chosen = next((c for c in configurations if c["name"] == config), configurations[0])
    inputs = load(ours["cmakeFiles-v1"]["jsonFile"])["inputs"]
    return Model(
        targets=tuple(_target(load(target["jsonFile"]), shadow) for target in chosen["targets"]),
        inputs=frozenset(os.path.normpath(i["path"]) for i in inputs if not i["path"].startswith("/")),
        folders=tuple(directory["build"] for directory in chosen["directories"]),
        outside_inputs=frozenset(i["path"] for i in inputs if i.get("isExternal") and not i.get("isCMake")),
    )


def _target(reply: dict[str, Any], shadow: Shadow) -> Target:
    graph, origins = reply["backtraceGraph"], []
    position = reply.get("backtrace")
    while position is not None:
        node = graph["nodes"][position]
        if "line" in node:
            origins.append((graph["files"][node["file"]], node["line"]))
        position = node.get("parent")
    includes = (i["path"] for group in reply.get("compileGroups", []) for i in group.get("includes", []))
    return Target(
        name=reply["name"],
        type=reply["type"],
        folder=reply["paths"]["build"],
        artifacts=tuple(artifact["path"] for artifact in reply.get("artifacts", [])),
        sources=tuple(source["path"] for source in reply.get("sources", [])),
        include_dirs=tuple(
            dict.fromkeys(os.path.normpath(shadow.with_real_paths(f"{path}/")) for path in includes)
        ),
        dependencies=tuple(d["id"].rpartition("::@")[0] for d in reply.get("dependencies", [])),
        origins=tuple(origins),
        link_options=" ".join(part["fragment"] for part in reply.get("link", {}).get("commandFragments", [])),
    )
