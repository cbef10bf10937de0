"""A template is defined in a source file that does not instantiate it for these arguments."""

import re

from air_cpp.filekinds import is_unit
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.linking.entities import Entities, Entity, namespaces_of
from air_cpp.fixers.linking.placement import line_end, paragraph, whole_statement
from air_cpp.fixers.linking.symbols import Symbol, split_list, undefined_symbol
from air_cpp.fixers.scene import Scene
from air_cpp.syntax import descendants, parse_cpp, text_of
from air_lsp.api import FORCED, Diagnostic

_INLINE_NAMESPACE = re.compile(r"\b__(?:cxx11|1)::")
_DEFAULT_ARGUMENTS = ("std::allocator<", "std::char_traits<", "std::default_delete<")
_ALIASES = {"std::basic_string<char>": "std::string", "std::basic_string_view<char>": "std::string_view"}
_TRAILING_CONST = re.compile(r"^(.+) const([&*]+)$")


def instantiate(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = undefined_symbol(error)
    if not symbol or symbol.is_table or not any(map(_has_arguments, symbol.parts)):
        return []
    entities = scene.shared(Entities)
    found = (e for e in entities.of(symbol) if e.is_definition and e.is_template and is_unit(e.path))
    definition = next(found, None)
    if not definition:
        return []
    path, text = definition.path, scene.text(definition.path)
    # The number of parts that name the template: the function, or else its class.
    depth = (
        len(symbol.parts)
        if symbol.result
        else max(n + 1 for n, p in enumerate(symbol.parts) if _has_arguments(p))
    )
    name = symbol.names[depth - 1]
    existing = [
        node
        for node in descendants(parse_cpp(text), "template_instantiation")
        if name in map(text_of, descendants(node, "identifier", "type_identifier"))
    ]
    members = [
        e for e in entities.in_file(path) if e.names[:depth] == definition.names[:depth] and e.is_definition
    ]
    last = existing[-1] if existing else whole_statement(members[-1].node)
    code = _statement(symbol, depth, definition, scene)
    if scope := namespaces_of(last):
        code = re.sub(rf"(?<![\w:]){re.escape('::'.join(scope))}::", "", code)
    end = line_end(text, last.end_byte)
    edit = Edit(path, end, end, f"\n{code}") if existing else paragraph(path, end, code, scene)
    return [Repair(f"Instantiate {_readable(symbol.parts[depth - 1])} in {path}", (edit,), FORCED)]


def _has_arguments(part: str) -> bool:
    return part.endswith(">") and "<" in part and "<=>" not in part


def _statement(symbol: Symbol, depth: int, definition: Entity, scene: Scene) -> str:
    name = "::".join(map(_readable, symbol.parts[:depth]))
    if symbol.result:
        parameters = ", ".join(map(_readable, symbol.parameters or ()))
        return f"template {_readable(symbol.result)} {name}({parameters}) {symbol.qualifiers}".rstrip() + ";"
    owners = (entity.owner for entity in scene.shared(Entities).of(symbol) if entity != definition)
    is_struct = any(owner and owner.type == "struct_specifier" for owner in owners)
    return f"template {'struct' if is_struct else 'class'} {name};"


def _readable(demangled: str) -> str:
    """A type as a person writes it."""
    text = _INLINE_NAMESPACE.sub("", demangled)
    head, bracket, rest = text.partition("<")
    if bracket:
        inner, _, tail = rest.rpartition(">")
        first, *others = split_list(inner) or ("",)
        kept = [first, *(other for other in others if not other.startswith(_DEFAULT_ARGUMENTS))]
        template = f"{head}<{', '.join(map(_readable, kept))}>"
        text = _ALIASES.get(template, template) + tail
    return _TRAILING_CONST.sub(r"const \1\2", text)
