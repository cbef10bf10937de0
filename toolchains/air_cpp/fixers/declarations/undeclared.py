"""A member that is defined, but that its class does not declare."""

import re
from collections.abc import Sequence

from air_cpp.fixers.declarations.members import classes_named, functions_named, undefined_among
from air_cpp.fixers.declarations.places import earlier_source, offer, place_of, same_step
from air_cpp.fixers.declarations.signatures import Signature, signature_around, signatures_named
from air_cpp.fixers.declarations.source import Source
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic, guess

_SYMPTOM = re.compile(r"no declaration matches|out-of-line definition of")


def declare_member(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    # A call above the definition is the first to fail.
    for other in same_step(error, scene):
        place = place_of(other, scene) if _SYMPTOM.match(other.message) else None
        definition = signature_around(*place) if place else None
        if definition and (other == error or f"'{definition.name}'" in error.message):
            return offer([_repair(definition, scene)], scene)
    return []


def _repair(definition: Signature, scene: Scene) -> Repair | None:
    classes = list(classes_named(definition.owner, scene))
    if len(classes) != 1 or "template" in definition.prefix:
        return None
    source, brace = classes[0]
    members = _members(source, brace)
    earlier = earlier_source(source.path, scene)
    was_removed = earlier and any(signatures_named(earlier, definition.name))
    # A declaration that lacks a definition may be this one's, under another name or shape.
    similar = {m.name for m in members if m.name == definition.name or m.shape == definition.shape}
    if not members or any(undefined_among(functions_named(n, definition.owner, scene)) for n in similar):
        return None
    neighbour = _neighbour(definition, members)
    own = definition.source
    head = own.text(range(definition.named.start, definition.suffix.stop))
    result = own.text(definition.returns).replace(own.text(definition.qualifiers), "")
    end = neighbour.body.stop - 1 if neighbour.body else neighbour.suffix.stop
    if not source.starts_line(end + 1):
        return None
    offset = source.offset(source.line(end) + 1)
    text = f"{source.indent(neighbour.start)}{f'{result} {head}'.strip()};\n"
    doubt = "its declaration was just removed, so the definition may be what should go"
    return Repair(
        f"Declare {definition.label} in its class",
        [Edit(source.path, offset, offset, text)],
        guess(doubt) if was_removed else FORCED,
    )


def _members(source: Source, brace: int) -> list[Signature]:
    level = source.level(brace + 1, source.partner.get(brace, brace))
    found = (signature_around(source, at) for at in level if source[at] == "(")
    return [member for member in found if member and (member.body or source[member.suffix.stop] == ";")]


def _neighbour(definition: Signature, members: list[Signature]) -> Signature:
    """The member that is defined just above it: declarations tend to keep that order."""
    source = definition.source
    by_name = {member.name: member for member in members}
    above = (
        at for at in range(definition.start, 0, -1) if source.parent[at] == source.parent[definition.start]
    )
    names = (source[at] for at in above if source[at - 1] == "::" and source[at + 1] == "(")
    return next((by_name[name] for name in names if name in by_name), members[-1])
