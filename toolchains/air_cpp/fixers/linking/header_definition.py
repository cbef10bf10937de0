"""A header defines a function or variable, so every file that includes it does."""

from air_cpp.filekinds import is_header
from air_cpp.fixers.building.dialects import dialect_of_unit
from air_cpp.fixers.building.inclusions import Inclusions
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.linking.entities import Entities, Entity, namespaces_of
from air_cpp.fixers.linking.objects import Objects
from air_cpp.fixers.linking.placement import implementation_of, line_end, opening, paragraph, prefixed
from air_cpp.fixers.linking.symbols import duplicate_symbol
from air_cpp.fixers.scene import Scene
from air_cpp.syntax import text_of
from air_lsp.api import FORCED, Diagnostic, decode, encode


def define_once(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = duplicate_symbol(error)
    if not symbol:
        return []
    found = scene.shared(Entities).of(symbol)
    definitions = [entity for entity in found if entity.is_exported]
    in_headers = [entity for entity in definitions if is_header(entity.path)]
    if not in_headers:
        return []
    entity = in_headers[0]
    units = [o.source for o in scene.shared(Objects).defining(symbol) if o.source] or [error.file or ""]
    is_c = any(unit.endswith(".c") for unit in units)
    inclusions = scene.shared(Inclusions)
    elsewhere = [
        e for e in definitions if e not in in_headers and entity.path in inclusions.reached([e.path])
    ]
    if entity.parameters:
        # In C, `inline` alone leaves the program without a definition.
        words = "static inline" if is_c else "inline"
        changed = [e for e in found if e.path == entity.path and e.parameters] if is_c else in_headers
        return [Repair(f"Make {symbol.name} {words}", tuple(prefixed(e, words) for e in changed), FORCED)]
    if elsewhere:
        is_bare = entity.declarator.type != "init_declarator"
        return (
            [Repair(f"Declare {symbol.name} extern", (prefixed(entity, "extern"),), FORCED)]
            if is_bare
            else []
        )
    dialects = [dialect_of_unit(unit, scene) for unit in units]
    if not is_c and all(dialect and dialect.reaches(17) for dialect in dialects):
        return [Repair(f"Make {symbol.name} inline", (prefixed(entity, "inline"),), FORCED)]
    unit = implementation_of(entity, scene)
    if not unit or len(entity.node.children_by_field_name("declarator")) > 1:
        return []
    return [Repair(f"Define {symbol.name} in {unit} only", _move(entity, unit, scene), FORCED)]


def _move(entity: Entity, unit: str, scene: Scene) -> tuple[Edit, ...]:
    text, node = scene.text(entity.path), entity.node
    data, namespaces = encode(text), namespaces_of(node)
    offset, opened = opening(unit, namespaces, scene)
    keyword = entity.specifier("extern")
    before = decode(data[keyword.end_byte if keyword else node.start_byte : entity.name.start_byte]).lstrip()
    qualifier = "".join(f"{name}::" for name in namespaces[len(opened) :])
    code = before + qualifier + decode(data[entity.name.start_byte : node.end_byte])
    definition = paragraph(unit, offset, code, scene)
    if "::" in text_of(entity.name):
        # Its class or namespace declares it already.
        end = line_end(text, node.end_byte)
        end = data.find(b"\n", end) + 1 if end == node.end_byte and b"\n" in data[end:] else node.end_byte
        return definition, Edit(entity.path, node.start_byte, end, "")
    declared = entity.declarator.child_by_field_name("declarator")
    edits = [definition] if keyword else [definition, prefixed(entity, "extern")]
    if declared and entity.declarator.type == "init_declarator":
        edits.append(Edit(entity.path, declared.end_byte, entity.declarator.end_byte, ""))
    return tuple(edits)
