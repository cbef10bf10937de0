"""The variables that CTest sets for a test."""

import os
import re
from collections.abc import Mapping, Sequence

from msgspec import structs

from air_cpp.cmake.presets import Step
from air_lsp.api import Shadow

_SEPARATORS = {"string": "", "path_list": ":", "cmake_list": ";"}
# The shadow hides most of the user's variables from a test.
_INHERITED = ("PATH", "LD_LIBRARY_PATH")


def relocated_step(step: Step, shadow: Shadow) -> Step:
    """With the shadow's paths, so that a test reads the candidate's files and writes none of the user's."""
    layout = shadow.layout
    moves = {str(layout.root): str(shadow.source_dir)}
    if layout.build_dir and layout.build_dir != layout.root:
        moves[str(layout.build_dir)] = str(shadow.build_dir)
    moves |= {path: path for path in (str(shadow.source_dir), str(shadow.build_dir))}
    paths = re.compile(
        rf"(?<![\w.+~-])(?:{'|'.join(map(re.escape, sorted(moves, key=len, reverse=True)))})(?![\w.+~-])"
    )

    def move(text: str) -> str:
        return paths.sub(lambda found: moves[found[0]], text)

    environment = {name: value and move(value) for name, value in step.environment.items()}
    return structs.replace(step, environment=environment, options=tuple(map(move, step.options)))


def test_variables(
    preset: Mapping[str, str | None], settings: Sequence[str], modifications: Sequence[str]
) -> dict[str, str | None]:
    """From the properties ENVIRONMENT and ENVIRONMENT_MODIFICATION. None takes a variable away."""
    initial = {**preset, **{name: value for name, _, value in (s.partition("=") for s in settings)}}
    variables = dict(initial)
    for modification in modifications:
        name, _, change = modification.partition("=")
        operation, _, value = change.partition(":")
        kind, _, end = operation.rpartition("_")
        inherited = os.environ.get(name) if name in _INHERITED else None
        if kind in _SEPARATORS:
            parts = [variables.get(name, inherited), value]
            variables[name] = _SEPARATORS[kind].join(filter(None, parts if end == "append" else parts[::-1]))
        else:
            variables[name] = {"set": value, "reset": initial.get(name, inherited)}.get(operation)
    return variables
