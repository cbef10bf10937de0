"""A static data member that is declared in its class and defined nowhere."""

from air_cpp.filekinds import is_unit
from air_cpp.fixers.building.dialects import dialect_of_unit
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.linking.entities import CLASSES, Entities, Entity, namespaces_of
from air_cpp.fixers.linking.placement import implementation_of, line_end, opening, paragraph, whole_statement
from air_cpp.fixers.linking.symbols import undefined_symbol
from air_cpp.fixers.scene import Scene
from air_cpp.syntax import ancestors, descendants, text_of
from air_lsp.api import FORCED, Diagnostic, decode, encode, guess

_NESTED_TYPES = (*CLASSES, "enum_specifier", "alias_declaration", "type_definition")


def define_static_member(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = undefined_symbol(error)
    if not symbol or symbol.parameters is not None or symbol.is_table or len(symbol.names) < 2:
        return []
    found = scene.shared(Entities).of(symbol)
    member = next((e for e in found if e.owner and e.specifier("static") and not e.parameters), None)
    if not member or any(entity.is_definition for entity in found):
        return []
    has_value = bool(member.node.child_by_field_name("default_value"))
    if member.specifier("const") and not has_value:
        # Only the author knows a constant's value.
        return []
    edit = _definition_edit(member, error, scene)
    name = "::".join(member.names[-2:])
    basis = FORCED if has_value else guess(f"{name} gets a default value, which may not be the one meant")
    return [Repair(f"Define {name}", (edit,), basis)] if edit else []


def _definition_edit(member: Entity, error: Diagnostic, scene: Scene) -> Edit | None:
    outermost = [*ancestors(member.node, *CLASSES)][-1]
    namespaces = namespaces_of(member.node)
    if is_unit(member.path) or member.is_template:
        code = _definition(member, member.names[len(namespaces) : -1], scene)
        end = line_end(scene.text(member.path), whole_statement(outermost).end_byte)
        return paragraph(member.path, end, code, scene)
    if unit := implementation_of(member, scene):
        offset, opened = opening(unit, namespaces, scene)
        return paragraph(unit, offset, _definition(member, member.names[len(opened) : -1], scene), scene)
    dialect, keyword = dialect_of_unit(error.file, scene), member.specifier("static")
    if keyword and dialect and dialect.reaches(17):
        return Edit(member.path, keyword.end_byte, keyword.end_byte, " inline")
    return None


def _definition(member: Entity, scope: tuple[str, ...], scene: Scene) -> str:
    data = encode(scene.text(member.path))
    head, qualifier = "", "::".join(scope)
    if template := next(ancestors(member.node, "template_declaration"), None):
        listed = template.child_by_field_name("parameters")
        parameters = [text_of(p).partition("=")[0].strip() for p in (listed.named_children if listed else ())]
        arguments = (p.split()[-1] + ("..." if "..." in p else "") for p in parameters)
        head, qualifier = f"template <{', '.join(parameters)}>\n", f"{qualifier}<{', '.join(arguments)}>"
    kind = member.node.child_by_field_name("type")
    words = [
        f"{qualifier}::{text_of(child)}"
        if child == kind and _is_nested(text_of(kind), member)
        else text_of(child)
        for child in member.node.children
        if child == kind or child.type == "type_qualifier" or text_of(child) == "thread_local"
    ]
    is_spaced = data[member.declarator.start_byte - 1 :][:1].isspace() or member.declarator == member.name
    before = decode(data[member.declarator.start_byte : member.name.start_byte])
    after = decode(data[member.name.start_byte : member.declarator.end_byte])
    return f"{head}{' '.join(words)}{' ' * is_spaced}{before}{qualifier}::{after}{_initializer(member)};"


def _is_nested(type_name: str, member: Entity) -> bool:
    nodes = descendants(member.owner, *_NESTED_TYPES) if member.owner else ()
    names = (
        n.child_by_field_name("name") or n.child_by_field_name("declarator")
        for n in nodes
        if n != member.owner
    )
    return type_name in map(text_of, names)


def _initializer(member: Entity) -> str:
    """Spells out the zero that static storage starts with."""
    kind = member.node.child_by_field_name("type")
    if member.node.child_by_field_name("default_value") or member.declarator != member.name or not kind:
        return ""
    if text_of(kind) == "bool":
        return " = false"
    return " = 0" if kind.type in ("primitive_type", "sized_type_specifier") else ""
