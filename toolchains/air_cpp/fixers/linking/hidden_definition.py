"""The definition exists, but with internal linkage or outside its namespace."""

from air_cpp.filekinds import is_header, is_unit
from air_cpp.fixers.building.inclusions import Inclusions
from air_cpp.fixers.building.repairs import Repair
from air_cpp.fixers.editing import Edit
from air_cpp.fixers.linking.entities import Entities, Entity
from air_cpp.fixers.linking.placement import prefixed, removal
from air_cpp.fixers.linking.symbols import Symbol, parse_symbol, undefined_symbol
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic


def export_definition(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = undefined_symbol(error)
    if not symbol or symbol.is_table:
        return []
    found = scene.shared(Entities).of(symbol)
    hidden = [
        (entity, edits)
        for entity in found
        if entity.is_definition and is_unit(entity.path) and not entity.is_template and not entity.owner
        if (edits := _exporting(entity, found, scene))
    ]
    if symbol.parameters is None and any(e.is_exported and not e.specifier("const") for e in found):
        return []
    return [
        Repair(f"Give {symbol.name} in {entity.path} external linkage", edits, rivalled=len(hidden) > 1)
        for entity, edits in hidden
    ]


def qualify_definition(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = undefined_symbol(error)
    if not symbol or symbol.is_table or len(symbol.names) < 2:
        return []
    entities = scene.shared(Entities)
    declared = entities.of(symbol)
    if not declared or any(entity.owner or entity.is_definition for entity in declared):
        return []
    strays = [entity for entity in entities.namesakes(symbol) if _is_stray(entity, symbol, scene)]
    repairs = []
    for entity in strays:
        qualifier = "::".join(symbol.names[len(entity.names) - 1 : -1])
        edit = Edit(entity.path, entity.name.start_byte, entity.name.start_byte, f"{qualifier}::")
        repairs.append(Repair(f"Define {symbol.name} in {qualifier}", (edit,), rivalled=len(strays) > 1))
    return repairs


def _exporting(definition: Entity, declarations: list[Entity], scene: Scene) -> tuple[Edit, ...]:
    local = [entity for entity in declarations if entity.path == definition.path and not entity.owner]
    words = [node for entity in local for word in ("static", "inline") if (node := entity.specifier(word))]
    if words:
        return tuple(removal(definition.path, node, scene) for node in words)
    # In C++ a constant is local to its file unless a declaration there says otherwise.
    is_constant = (
        definition.specifier("const") and not definition.parameters and not definition.specifier("extern")
    )
    is_plain = definition.name.type == "identifier" and not definition.path.endswith(".c")
    if is_constant and is_plain and not _sees_declaration(definition, declarations, scene):
        return (prefixed(definition, "extern"),)
    return ()


def _sees_declaration(definition: Entity, declarations: list[Entity], scene: Scene) -> bool:
    seen = scene.shared(Inclusions).reached([definition.path])
    return any(entity.path in seen and entity.specifier("extern") for entity in declarations)


def _is_stray(entity: Entity, symbol: Symbol, scene: Scene) -> bool:
    """In a namespace around the symbol's, where no header declares it."""
    scope = entity.names[:-1]
    if not (entity.is_exported and is_unit(entity.path) and entity.name.type != "qualified_identifier"):
        return False
    namesakes = scene.shared(Entities).of(parse_symbol("::".join(entity.names)))
    return scope == symbol.names[: len(scope)] and not any(is_header(other.path) for other in namesakes)
