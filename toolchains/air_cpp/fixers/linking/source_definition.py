"""Two source files define one symbol."""

import posixpath

from air_cpp.filekinds import is_header, is_unit
from air_cpp.fixers.building.inclusions import Inclusions, include_nodes, included_name
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.linking.entities import Entities
from air_cpp.fixers.linking.objects import Objects
from air_cpp.fixers.linking.placement import prefixed
from air_cpp.fixers.linking.symbols import duplicate_symbol
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Diagnostic, guess


def include_header_instead(error: Diagnostic, scene: Scene) -> list[Repair]:
    """One of them includes the other."""
    symbol = duplicate_symbol(error)
    paths = {e.path for e in scene.shared(Entities).of(symbol) if e.is_exported} if symbol else set()
    if len(paths) != 1 or not is_unit(unit := paths.pop()):
        return []
    inclusions = scene.shared(Inclusions)
    stem = posixpath.splitext(posixpath.basename(unit))[0]
    spellings = [included_name(node) for node in include_nodes(scene.text(unit))]
    header = next(
        (s for s in spellings if is_header(s) and posixpath.basename(s).startswith(f"{stem}.")), None
    )
    if not header:
        return []
    headers = inclusions.resolve(header, unit)
    edits = []
    for path in inclusions.includers(unit):
        if sum(map(is_unit, inclusions.direct(path))) > 1:
            # It includes source files on purpose.
            continue
        for node in include_nodes(scene.text(path)):
            written, name = node.child_by_field_name("path"), included_name(node)
            if not written or unit not in inclusions.resolve(name, path):
                continue
            if path in headers or set(headers).intersection(inclusions.direct(path)):
                edits.append(Edit(path, node.start_byte, node.end_byte, ""))
            else:
                beside = posixpath.join(posixpath.dirname(name), posixpath.basename(header))
                is_beside = posixpath.dirname(unit) in map(posixpath.dirname, headers)
                edits.append(
                    Edit(path, written.start_byte + 1, written.end_byte - 1, beside if is_beside else header)
                )
    return [Repair(f"Include {header} instead of {posixpath.basename(unit)}", tuple(edits), FORCED)]


def make_helpers_local(error: Diagnostic, scene: Scene) -> list[Repair]:
    """Each has a helper of its own that no other file declares or uses."""
    symbol = duplicate_symbol(error)
    if not symbol or symbol.text == "main":
        return []
    found = scene.shared(Entities).of(symbol)
    objects = scene.shared(Objects)
    sources = {definer.source for definer in objects.defining(symbol)}
    helpers = [entity for entity in found if entity.path in sources]
    if len(helpers) < 2 or len(helpers) < len(found) or objects.using(symbol):
        return []
    if not all(entity.is_exported and entity.name.type == "identifier" for entity in helpers):
        return []
    basis = (
        FORCED
        if helpers[0].parameters
        else guess(f"the files may have been meant to share one {symbol.name}")
    )
    return [Repair(f"Make each {symbol.name} static", tuple(prefixed(e, "static") for e in helpers), basis)]
