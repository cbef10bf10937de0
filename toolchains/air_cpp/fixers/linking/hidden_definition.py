"""The definition exists, but with internal linkage or outside its namespace."""

from air_cpp.filekinds import is_header, is_unit
from air_cpp.fixers.building.inclusions import Inclusions
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.linking.entities import Entities, Entity
from air_cpp.fixers.linking.placement import line_end, paragraph, prefixed, removal
from air_cpp.fixers.linking.symbols import Symbol, parse_symbol, undefined_symbol
from air_cpp.fixers.scene import Scene
from air_cpp.syntax import ancestors
from air_lsp.api import FORCED, Diagnostic, decode, encode, guess, one_of

_SEVERAL = "several files define it"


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
        Repair(f"Give {symbol.name} in {entity.path} external linkage", edits, one_of(hidden, _SEVERAL))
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
        repairs.append(Repair(f"Define {symbol.name} in {qualifier}", (edit,), one_of(strays, _SEVERAL)))
    return repairs


def leave_unnamed_namespace(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = undefined_symbol(error)
    if not symbol or symbol.is_table:
        return []
    entities = scene.shared(Entities)
    declared = entities.of(symbol)
    if any(entity.is_definition for entity in declared):
        return []
    headers = {entity.path for entity in declared}
    hidden = [
        entity
        for entity in entities.namesakes(symbol)
        if entity.is_definition and entity.names == (*symbol.names[:-1], "", symbol.name)
        if headers & scene.shared(Inclusions).reached([entity.path])
    ]
    title = f"Move {symbol.name} out of its unnamed namespace"
    basis = one_of(hidden, _SEVERAL)
    if any(change.before and change.path == entity.path for change in scene.recent for entity in hidden):
        basis = guess("you may just have hidden it on purpose")
    return [Repair(title, _moved_out(entity, scene), basis) for entity in hidden]


def make_inline_static(error: Diagnostic, scene: Scene) -> list[Repair]:
    """In C, a function that is only `inline` has no definition for calls that are not inlined."""
    symbol = undefined_symbol(error)
    if not symbol or symbol.parameters is not None or not (error.file or "").endswith((".c", ".h")):
        return []
    found = scene.shared(Entities).of(symbol)
    if len(found) != 1 or not found[0].is_definition or not found[0].specifier("inline"):
        return []
    if found[0].specifier("static") or not (is_header(found[0].path) or found[0].path == error.file):
        return []
    return [Repair(f"Make {symbol.name} static inline", (prefixed(found[0], "static"),), FORCED)]


def _moved_out(entity: Entity, scene: Scene) -> tuple[Edit, ...]:
    text, node = scene.text(entity.path), entity.node
    namespace = next(ancestors(node, "namespace_definition"))
    body = namespace.child_by_field_name("body")
    if not body or node.parent != body:
        return ()
    first = node
    while (above := first.prev_sibling) and above.type == "comment":
        first = above
    data = encode(text)
    code = decode(data[first.start_byte : node.end_byte])
    end = line_end(text, namespace.end_byte)
    if sum(child.type != "comment" for child in body.named_children) == 1:
        is_labelled = data[namespace.end_byte : end].lstrip().startswith(b"//")
        return (Edit(entity.path, namespace.start_byte, end if is_labelled else namespace.end_byte, code),)
    following = node.next_sibling or node
    return Edit(entity.path, first.start_byte, following.start_byte, ""), paragraph(
        entity.path, end, code, scene
    )


def _exporting(definition: Entity, declarations: list[Entity], scene: Scene) -> tuple[Edit, ...]:
    if definition.path.endswith(".c") and len(declarations) == 1:
        return ()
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
