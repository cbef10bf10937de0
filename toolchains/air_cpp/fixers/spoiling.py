"""Makes the lines of a repair wrong, as mildly as will compile. A test that then fails depends on them."""

from collections.abc import Iterator

from tree_sitter import Node

from air_cpp.filekinds import is_code
from air_cpp.fixers.editing import Edit, edited
from air_cpp.integrity.project import is_test_path
from air_cpp.syntax import ancestors, parse_cpp, text_of
from air_lsp.api import ChangeSet, FileChange, common_ends, decode, differences, encode

# A name means something only with what it is a member of, and with its arguments.
_HEADS = {"call_expression": "function", "subscript_expression": "argument", "template_function": "name"}
_ACCESSES = ("field_expression", "qualified_identifier")
_VALUES = {"return_statement": None, "expression_statement": None, "init_declarator": "value"}


def spoil(changes: ChangeSet) -> ChangeSet:
    """A test's own lines are left alone: that it fails when it is spoiled shows nothing."""
    spoiled = []
    for change in changes:
        if change.before and change.after and is_code(change.path) and not is_test_path(change.path):
            root, edits = parse_cpp(change.after), list[Edit]()
            for start, end in _written(change.before, change.after):
                node = _expression_at(root, start, end)
                edit = Edit(change.path, *_wrong(node)) if node else None
                if edit and (not edits or edits[-1].end <= edit.start):
                    edits.append(edit)
            after = edited(encode(change.after), edits)
            spoiled += [FileChange(change.path, change.after, decode(after))] if after else []
    return ChangeSet.of(spoiled)


def _written(before: str, after: str) -> Iterator[tuple[int, int]]:
    """Where the new part of each changed line starts and ends."""
    old, new = before.split("\n"), after.split("\n")
    for removed, added in differences(old, new):
        for number in added:
            line = new[number].rstrip()
            was = old[removed[number - added.start]].rstrip() if len(removed) == len(added) else ""
            head, tail = common_ends(was, line)
            head = max(head, len(line) - len(line.lstrip()))
            start = len(encode("\n".join([*new[:number], line[:head]])))
            yield start, start + len(encode(line[head : len(line) - tail]))


def _expression_at(root: Node, start: int, end: int) -> Node | None:
    node = root.named_descendant_for_byte_range(start, end)
    if not node or not any(ancestors(node, "compound_statement")):
        return None
    if node.type in ("identifier", "field_identifier"):
        while (parent := node.parent) and (
            parent.type in _ACCESSES or parent.child_by_field_name(_HEADS.get(parent.type, "")) == node
        ):
            node = parent
        return node
    # Punctuation, or several names, are about the whole value.
    for outer in (node, *ancestors(node)):
        if outer.type == "condition_clause":
            return outer.child_by_field_name("value")
        if outer.type in _VALUES:
            field = _VALUES[outer.type]
            return outer.child_by_field_name(field) if field else next(iter(outer.named_children), None)
        if outer.type == "compound_statement":
            break
    return None


def _wrong(node: Node) -> tuple[int, int, str]:
    parent = node.parent or node
    if parent.type == "update_expression" or (
        parent.type == "assignment_expression" and parent.child_by_field_name("left") == node
    ):
        node, parent = parent, parent.parent or parent
    if parent.type == "expression_statement":
        return parent.start_byte, parent.end_byte, f"{{ if (0) {{ {text_of(parent)} }} }}"
    wrong = "(!({}))" if _is_truth(parent) else "(({}) + 1)"
    return node.start_byte, node.end_byte, wrong.format(text_of(node))


def _is_truth(user: Node) -> bool:
    if user.type == "return_statement":
        function = next(ancestors(user, "function_definition"), user)
        return text_of(function.child_by_field_name("type")) == "bool"
    return user.type == "condition_clause" or text_of(user.child_by_field_name("operator")) in (
        "!",
        "&&",
        "||",
    )
