"""A function is compiled as C on one side of the link and as C++ on the other."""

from tree_sitter import Node

from air_cpp.filekinds import is_header
from air_cpp.fixers.building.inclusions import Inclusions
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.linking.entities import Entities, Entity
from air_cpp.fixers.linking.placement import line_end, prefixed
from air_cpp.fixers.linking.symbols import undefined_symbol
from air_cpp.fixers.scene import Scene
from air_cpp.syntax import ancestors
from air_lsp.api import FORCED, Diagnostic

_OPEN = '#ifdef __cplusplus\nextern "C" {\n#endif\n\n'
_CLOSE = "\n\n#ifdef __cplusplus\n}\n#endif"
_DECLARATIONS = ("declaration", "type_definition", "struct_specifier", "enum_specifier", "union_specifier")


def give_c_linkage(error: Diagnostic, scene: Scene) -> list[Repair]:
    symbol = undefined_symbol(error)
    if not symbol or len(symbol.names) != 1 or symbol.is_table:
        return []
    functions = [entity for entity in scene.shared(Entities).of(symbol) if entity.parameters]
    definitions = [entity for entity in functions if entity.is_exported]
    wants_c = symbol.parameters is None
    others = [entity for entity in definitions if _has_c_linkage(entity) != wants_c]
    if not others or len(others) < len(definitions):
        return []
    declarations = [entity for entity in functions if not entity.is_definition]
    if plain := [entity for entity in declarations if not _has_c_linkage(entity)]:
        edits = tuple(edit for entity in plain for edit in _declare_as_c(entity, scene))
        where = plain[0].path if is_header(plain[0].path) else symbol.name
        return [Repair(f'Declare {where} extern "C"', edits, FORCED)]
    seen = scene.shared(Inclusions).reached([others[0].path])
    if wants_c and len(others) == 1 and not any(entity.path in seen for entity in declarations):
        return [Repair(f'Define {symbol.name} extern "C"', (prefixed(others[0], 'extern "C"'),), FORCED)]
    return []


def _has_c_linkage(entity: Entity) -> bool:
    return entity.path.endswith(".c") or any(ancestors(entity.node, "linkage_specification"))


def _declare_as_c(entity: Entity, scene: Scene) -> list[Edit]:
    text = scene.text(entity.path)
    if not is_header(entity.path):
        keyword = entity.specifier("extern")
        return [
            Edit(entity.path, keyword.end_byte, keyword.end_byte, ' "C"')
            if keyword
            else prefixed(entity, 'extern "C"')
        ]
    block = [entity.node] if 'extern "C"' in text else _block_around(entity.node)
    first = block[0]
    while (
        (above := first.prev_sibling)
        and above.type == "comment"
        and above.end_point.row + 1 == first.start_point.row
    ):
        first = above
    end = line_end(text, block[-1].end_byte)
    return [Edit(entity.path, first.start_byte, first.start_byte, _OPEN), Edit(entity.path, end, end, _CLOSE)]


def _block_around(declaration: Node) -> list[Node]:
    """Its neighbours as far as an include, which must stay outside the block."""
    siblings = declaration.parent.named_children if declaration.parent else [declaration]
    includes = [node.start_byte for node in siblings if node.type == "preproc_include"]
    start = max((offset for offset in includes if offset < declaration.start_byte), default=-1)
    end = min(
        (offset for offset in includes if offset > declaration.start_byte), default=siblings[-1].end_byte
    )
    return [node for node in siblings if node.type in _DECLARATIONS and start < node.start_byte < end] or [
        declaration
    ]
