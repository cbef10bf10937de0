"""Where the sources declare and define a symbol."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from air_cpp.filekinds import is_header
from air_cpp.fixers.linking.decorations import without_decorations
from air_cpp.fixers.linking.symbols import Symbol, bare_name
from air_cpp.fixers.scene import Scene
from air_cpp.syntax import ancestors, parse_cpp, text_of

CLASSES = ("class_specifier", "struct_specifier", "union_specifier")

_DECLARING = ("function_definition", "declaration", "field_declaration")
_NOT_SCOPES = ("compound_statement", "comment", "friend_declaration", "template_instantiation")
_NAMES = ("identifier", "field_identifier", "destructor_name", "operator_name", "template_function")


@dataclass(frozen=True)
class Entity:
    """One declaration of a function or variable, which may be its definition."""

    path: str
    node: Node
    declarator: Node
    # The name as written, with any qualifier.
    name: Node
    # With the namespaces and classes around it. An unnamed namespace is an empty string.
    names: tuple[str, ...]
    parameters: Node | None

    def specifier(self, word: str) -> Node | None:
        return next((child for child in self.node.children if child.text == word.encode()), None)

    @property
    def owner(self) -> Node | None:
        """The class in whose body it stands."""
        return next(ancestors(self.node, *CLASSES), None)

    @property
    def is_template(self) -> bool:
        heads = (
            node.child_by_field_name("parameters") for node in ancestors(self.node, "template_declaration")
        )
        return any(head and head.named_children for head in heads)

    @property
    def is_definition(self) -> bool:
        if self.parameters:
            return self.node.type == "function_definition"
        return not self.owner and (self.declarator.type == "init_declarator" or not self.specifier("extern"))

    @property
    def is_exported(self) -> bool:
        """Whether compiling it makes a symbol that other objects can use."""
        is_local = self.specifier("static") or self.specifier("inline") or self.owner or "" in self.names
        return self.is_definition and not is_local and not self.is_template

    @property
    def parameter_nodes(self) -> list[Node]:
        children = self.parameters.children if self.parameters else []
        return [c for c in children if text_of(c) not in ("(", ")", ",", "void") and c.type != "comment"]


class Entities:
    """Get it with `scene.shared(Entities)`."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._by_path: dict[str, list[Entity]] = {}
        self._by_word: dict[str, list[str]] = {}

    def in_file(self, path: str) -> list[Entity]:
        if path not in self._by_path:
            self._by_path[path] = list(
                _entities(path, parse_cpp(without_decorations(self._scene.text(path))))
            )
        return self._by_path[path]

    def namesakes(self, symbol: Symbol) -> list[Entity]:
        """In any scope, with as many parameters as the symbol."""
        return [
            entity
            for entity in self._near(symbol)
            if entity.names[-1] == symbol.name
            and (
                symbol.parameters is None
                or (entity.parameters and len(entity.parameter_nodes) == len(symbol.parameters))
            )
        ]

    def of(self, symbol: Symbol) -> list[Entity]:
        """For a virtual table, the members of its class."""
        if symbol.is_table:
            return [e for e in self._near(symbol) if self._is_named(e, (*symbol.names, e.names[-1]))]
        return [entity for entity in self.namesakes(symbol) if self._is_named(entity, symbol.names)]

    def declared_in_headers(self, symbol: Symbol) -> list[Entity]:
        return [entity for entity in self.of(symbol) if is_header(entity.path) and not entity.is_definition]

    def _near(self, symbol: Symbol) -> Iterator[Entity]:
        word = symbol.word or "operator"
        if word not in self._by_word:
            self._by_word[word] = self._scene.mentioning(word)
        return (entity for path in self._by_word[word] for entity in self.in_file(path))

    def _is_named(self, entity: Entity, names: tuple[str, ...]) -> bool:
        if entity.names == names:
            return True
        # A using-directive supplies the outer part of a qualified name. C linkage drops all of it.
        # In a header that the parser stumbled over, it may have lost track of the namespaces.
        is_garbled = is_header(entity.path) and any(node.has_error for node in ancestors(entity.node))
        if entity.name.type == "qualified_identifier" or is_garbled:
            return names[-len(entity.names) :] == entity.names
        return len(names) == 1 and any(ancestors(entity.node, "linkage_specification")) and not entity.owner


def namespaces_of(node: Node) -> tuple[str, ...]:
    """The namespaces that a node is in, or is."""
    around = [*ancestors(node, "namespace_definition")][::-1]
    own = [node] if node.type == "namespace_definition" else []
    return tuple(name for scope in (*around, *own) for name in _parts(scope.child_by_field_name("name")))


def _entities(path: str, root: Node) -> Iterator[Entity]:
    pending: list[tuple[Node, tuple[str, ...]]] = [(root, ())]
    while pending:
        node, scope = pending.pop()
        if node.type == "namespace_definition" or node.type in CLASSES:
            scope = (*scope, *_parts(node.child_by_field_name("name")))
        elif node.type in _DECLARING:
            for declarator in node.children_by_field_name("declarator"):
                name, parameters = _declared(declarator)
                if name:
                    yield Entity(path, node, declarator, name, (*scope, *_parts(name)), parameters)
        pending += (
            (child, scope) for child in reversed(node.named_children) if child.type not in _NOT_SCOPES
        )


def _declared(declarator: Node) -> tuple[Node | None, Node | None]:
    node: Node | None = declarator
    parameters = None
    while node and node.type not in (*_NAMES, "qualified_identifier"):
        parameters = node.child_by_field_name("parameters")
        node = node.child_by_field_name("declarator") or next(reversed(node.named_children), None)
    return node, parameters


def _parts(name: Node | None) -> tuple[str, ...]:
    if name and name.type == "qualified_identifier":
        scope = name.child_by_field_name("scope")
        return (*(_parts(scope) if scope else ()), *_parts(name.child_by_field_name("name")))
    if name and name.type == "nested_namespace_specifier":
        return tuple(part for child in name.named_children for part in _parts(child))
    return (bare_name(text_of(name)),)
