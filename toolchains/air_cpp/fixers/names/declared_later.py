"""A class that is used above its definition, in the same file."""

from air_cpp.fixers.editing import Edit
from air_cpp.fixers.names.cycle import forward_declaration, needs_no_definition
from air_cpp.fixers.names.lookup import Declared, is_found
from air_cpp.fixers.names.outline import Declaration
from air_cpp.fixers.names.remedy import Remedy
from air_cpp.fixers.names.source import Source
from air_cpp.fixers.names.unknown import Unknown
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED


def declared_later(unknown: Unknown, scene: Scene) -> list[Remedy]:
    source, name = unknown.source, unknown.name
    later = [d for d in source.declaring(name) if d.index > unknown.index and d.within.kind == "namespace"]
    later = [
        d
        for d in later
        if d.kind == "type" and d.has_body and source.is_bare(d.index) and is_found(d, source, unknown.index)
    ]
    if unknown.is_member or not later:
        return []
    definition = later[0]
    first_use = next(at for at in source.occurrences(name) if not source.is_member_access(at))
    user = _statement_around(source, min(first_use, unknown.index), definition)
    text = forward_declaration(Declared(source, definition))
    is_enough = needs_no_definition(source, unknown.index) and source.word(unknown.index + 1) not in (
        "::",
        "(",
        "{",
    )
    if not (user and text and is_enough):
        return []
    line = source.line_of(user.first)
    # Above the comment that belongs to the statement.
    while (
        source.data[source.line_start(line - 1) :].lstrip(b" \t").startswith((b"//", b"/*", b"*"))
        and line > 1
    ):
        line -= 1
    start = source.line_start(line)
    return [
        Remedy(
            f"Declare '{name}' before its first use",
            (Edit(source.path, start, start, f"{text}\n\n"),),
            basis=FORCED,
        )
    ]


def _statement_around(source: Source, index: int, definition: Declaration) -> Declaration | None:
    around = [d for d in source.declarations if d.first <= index <= d.last and d.within.kind == "namespace"]
    place = definition.within.names, definition.within.anonymous
    return next((d for d in around if (d.within.names, d.within.anonymous) == place), None)
