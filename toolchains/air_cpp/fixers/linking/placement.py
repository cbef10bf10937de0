"""Where a new definition goes in a source file."""

import posixpath

from tree_sitter import Node

from air_cpp.filekinds import is_unit
from air_cpp.fixers.building.inclusions import Inclusions, include_nodes
from air_cpp.fixers.editing import Edit
from air_cpp.fixers.linking.entities import Entities, Entity, namespaces_of
from air_cpp.fixers.scene import Scene
from air_cpp.syntax import ancestors, descendants, parse_cpp
from air_lsp.api import encode


def implementation_of(entity: Entity, scene: Scene) -> str | None:
    """The source file that defines the things declared beside this one."""
    entities = scene.shared(Entities)
    declared = {other.names for other in entities.in_file(entity.path)}
    stem = posixpath.splitext(posixpath.basename(entity.path))[0]

    def fitness(path: str) -> tuple[bool, bool, int]:
        defined = [e.names for e in entities.in_file(path) if e.is_definition and e.names in declared]
        has_siblings = bool(entity.owner) and any(names[:-1] == entity.names[:-1] for names in defined)
        return has_siblings, posixpath.splitext(posixpath.basename(path))[0] == stem, len(defined)

    units = list(filter(is_unit, scene.shared(Inclusions).includers(entity.path)))
    return max((unit for unit in units if any(fitness(unit))), key=fitness, default=None)


def opening(path: str, scope: tuple[str, ...], scene: Scene) -> tuple[int, tuple[str, ...]]:
    """The top of the innermost of these namespaces that the file opens: an offset, and its name."""
    text = scene.text(path)
    blocks = [
        (body.start_byte, names)
        for node in descendants(parse_cpp(text), "namespace_definition")
        if (names := namespaces_of(node)) == scope[: len(names)]
        and (body := node.child_by_field_name("body"))
        and body.end_point.row > body.start_point.row
    ]
    if blocks:
        offset, names = max(blocks, key=lambda block: len(block[1]))
        return line_end(text, offset), names
    includes = [node for node in include_nodes(text) if node.parent and not node.parent.parent]
    return (line_end(text, includes[-1].start_byte) if includes else 0), ()


def paragraph(path: str, offset: int, code: str, scene: Scene) -> Edit:
    """Code between blank lines, after the line that ends at the offset."""
    following = encode(scene.text(path))[offset:].split(b"\n", 2)[1:2]
    return Edit(path, offset, offset, f"\n\n{code}" + ("\n" if following and following[0].strip() else ""))


def line_end(text: str, offset: int) -> int:
    return offset + len(encode(text)[offset:].partition(b"\n")[0].removesuffix(b"\r"))


def whole_statement(node: Node) -> Node:
    """With its template heads."""
    return [node, *ancestors(node, "template_declaration")][-1]


def removal(path: str, node: Node, scene: Scene) -> Edit:
    """Of a word, and the space after it."""
    rest = encode(scene.text(path))[node.end_byte :]
    return Edit(path, node.start_byte, node.end_byte + len(rest) - len(rest.lstrip()), "")


def prefixed(entity: Entity, words: str) -> Edit:
    """Attributes stay in front."""
    start = next(c for c in entity.node.children if c.type != "attribute_declaration").start_byte
    return Edit(entity.path, start, start, f"{words} ")
