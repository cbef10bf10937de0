"""Includes what the user has just stopped including, in the file that turns out to need it."""

import re
from typing import NamedTuple

from air_cpp.filekinds import is_code
from air_cpp.fixers.editing import Edit
from air_cpp.fixers.names.inclusion import Inclusion, includes_in
from air_cpp.fixers.names.placement import unconditional_includes
from air_cpp.fixers.names.remedy import Include, Remedy, candidate_of
from air_cpp.fixers.names.source import read_source, source_of
from air_cpp.fixers.names.unknown import place_of
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Basis, Candidate, Diagnostic, guess

_DEFINED = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if.*", re.MULTILINE)


class _Dropped(NamedTuple):
    path: str
    spelt: str
    # The file's includes as they were.
    order: list[str]
    # Whether its macros steer other files. Units that differ in including it may then disagree on a type.
    configures: bool
    basis: Basis


def dropped_configuration(error: Diagnostic, scene: Scene) -> list[Remedy]:
    """Such a header is right only where it was, so this comes before any rule that adds an include."""
    return [
        _restoring(dropped, scene)
        for dropped in _behind(error, scene)
        if dropped.configures and _names_a_macro_of(dropped, error, scene)
    ]


def dropped_include(error: Diagnostic, scene: Scene) -> list[Candidate]:
    """For where no name leads to a header: an export macro, a generated header, a library's.

    It would answer the errors that only follow from this one too, so their remedies are not joined.
    """
    inclusion, place, found = scene.shared(Inclusion), place_of(error, scene), []
    for dropped in _behind(error, scene):
        if dropped.configures or not place or dropped.path not in inclusion.reached(place[0].path)[1:]:
            found.append(_restoring(dropped, scene))
            continue
        # A header may have been slimmed on purpose, so its user gets the include.
        path, header = place[0].path, inclusion.resolve(dropped.spelt, dropped.path)
        spelt = inclusion.spell(header, path, error) if header else dropped.spelt
        if spelt and header != path and not inclusion.brings_in(path, spelt):
            found.append(Remedy(includes=(Include(path, spelt, place[1]),), basis=dropped.basis))
    return [candidate_of([remedy], scene) for remedy in found]


def _behind(error: Diagnostic, scene: Scene) -> list[_Dropped]:
    if error.stage != "compile" or not (everywhere := scene.shared(_dropped)):
        return []
    inclusion = scene.shared(Inclusion)
    starts = (path for path in (inclusion.unit_of(error), error.file) if path in scene.code_paths)
    reached = {path for start in starts for path in inclusion.reached(start or "")}
    return [dropped for dropped in everywhere if dropped.path in reached]


def _restoring(dropped: _Dropped, scene: Scene) -> Remedy:
    """Beside its old neighbour, since the order of includes can matter."""
    source, at = source_of(dropped.path, scene), dropped.order.index(dropped.spelt)
    present = unconditional_includes(source)
    lines = [
        *(present[spelt] for spelt in dropped.order[at + 1 :] if spelt in present),
        *(present[spelt] + 1 for spelt in reversed(dropped.order[:at]) if spelt in present),
    ]
    if not lines:
        return Remedy(
            includes=(Include(dropped.path, dropped.spelt, len(source.tokens)),), basis=dropped.basis
        )
    start, text = source.line_start(lines[0]), f"#include {dropped.spelt}"
    return Remedy(f"Add {text}", (Edit(dropped.path, start, start, f"{text}\n"),), basis=dropped.basis)


def _dropped(scene: Scene) -> list[_Dropped]:
    found = []
    for change in scene.recent:
        if not (is_code(change.path) and change.before and change.after):
            continue
        before, after = set(includes_in(change.before)), set(includes_in(change.after))
        if not (gone := before - after - set(includes_in(scene.text(change.path)))):
            continue
        old, new = read_source(change.path, change.before), read_source(change.path, change.after)
        is_replaced = after - before or {d.name for d in new.declarations} - {
            d.name for d in old.declarations
        }
        order = list(unconditional_includes(old))
        for spelt in filter(gone.__contains__, order):
            doubt = f"what you added to {change.path} may be meant to replace {spelt}"
            basis = guess(doubt) if is_replaced else FORCED
            found.append(_Dropped(change.path, spelt, order, _configures(spelt, change.path, scene), basis))
    return found


def _configures(spelt: str, includer: str, scene: Scene) -> bool:
    if not (files := _files_of(spelt, includer, scene)):
        # A generated header, which is not among the sources.
        return spelt.startswith('"') or "conf" in spelt
    others = (scene.text(path) for path in scene.code_paths if path not in files)
    tested = {
        word for text in others for line in _CONDITION.findall(text) for word in re.findall(r"\w+", line)
    }
    return not tested.isdisjoint(_macros_in(files, scene))


def _names_a_macro_of(dropped: _Dropped, error: Diagnostic, scene: Scene) -> bool:
    macros = _macros_in(_files_of(dropped.spelt, dropped.path, scene), scene)
    return not macros.isdisjoint(re.findall(r"'(\w+)'", error.message))


def _files_of(spelt: str, includer: str, scene: Scene) -> list[str]:
    inclusion = scene.shared(Inclusion)
    return inclusion.reached(header) if (header := inclusion.resolve(spelt, includer)) else []


def _macros_in(paths: list[str], scene: Scene) -> set[str]:
    return {macro for path in paths for macro in _DEFINED.findall(scene.text(path))}
