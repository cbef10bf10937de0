"""Headers that include each other: one of them makes do with a forward declaration."""

from pathlib import PurePosixPath

from air_cpp.filekinds import is_unit
from air_cpp.fixers.editing import Edit
from air_cpp.fixers.names.inclusion import Inclusion
from air_cpp.fixers.names.lookup import Declared, spelt
from air_cpp.fixers.names.outline import Declaration
from air_cpp.fixers.names.placement import after_includes
from air_cpp.fixers.names.remedy import Include, Remedy
from air_cpp.fixers.names.source import Source, source_of
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Diagnostic, decode

_ONLY_IN_CLASS = ("inline", "static", "virtual", "explicit", "override", "final")


def break_cycle(user: Source, needed: Declared, error: Diagnostic, scene: Scene) -> list[Remedy]:
    """The same repair whichever of the two headers the compiler read first."""
    options = [(user, needed)]
    other = needed.source
    options += [
        (other, Declared(user, declaration))
        for declaration in user.declarations
        if declaration.kind == "type" and other.occurrences(declaration.name)
    ]
    for source, declared in sorted(options, key=lambda option: option[0].path):
        uses = source.occurrences(declared.declaration.name)
        if all(needs_no_definition(source, index) for index in uses) and (
            remedy := _declaring_forward(source, declared, error, scene)
        ):
            return [remedy]
    return []


def forward_declaration(needed: Declared) -> str | None:
    source, declaration = needed
    head = source.words[declaration.first : declaration.index]
    keys = [word for word in head if word in ("class", "struct", "union")]
    if not keys or {"enum", "typedef", "="} & set(head) or declaration.within.kind != "namespace":
        return None
    template = ""
    if head[0] == "template":
        key = declaration.index - 1 - head[::-1].index(keys[-1])
        template = source.between(declaration.first, key - 1) + " "
    return f"{template}{keys[-1]} {declaration.name};"


def needs_no_definition(source: Source, index: int) -> bool:
    pointed_to = source.word(index - 2) in ("shared_ptr", "weak_ptr", "unique_ptr")
    in_body = source.scopes[index].kind == "function"
    return pointed_to or in_body or source.word(index + 1) in ("*", "&", "&&", "const", ";")


def _declaring_forward(source: Source, needed: Declared, error: Diagnostic, scene: Scene) -> Remedy | None:
    text, name = forward_declaration(needed), needed.declaration.name
    if not text:
        return None
    inclusion = scene.shared(Inclusion)
    first_use = source.occurrences(name)[0]
    edits = [
        Edit(source.path, source.line_start(line), source.line_start(line + 1), "")
        for index, word in enumerate(source.words[:-1])
        if word == "#include"
        and inclusion.resolve(source.words[index + 1], source.path) == needed.source.path
        for line in [source.line_of(index)]
    ]
    if not any(declaration.kind == "forward" for declaration in source.declaring(name)):
        edits = _with_declaration(edits, source, text, needed.declaration, first_use)
    units = [path for path in scene.mentioning(PurePosixPath(source.path).name) if is_unit(path)]
    own = next((p for p in units if PurePosixPath(p).stem == PurePosixPath(source.path).stem), None)
    members = {d.name for d in needed.source.declarations if d.scope[-1:] == (name,)}
    bodies = [d for d in source.declarations if d.kind == "function" and _uses(source, d, name, members)]
    if bodies and not own:
        return None
    for function in bodies:
        moved = _moved_out(source, function, source_of(own or "", scene))
        if not moved:
            return None
        edits += moved
    includes = [
        Include(path, header, len(unit.tokens))
        for path in units
        if (unit := source_of(path, scene)).occurrences(name) or (bodies and path == own)
        if not any(
            needed.source.path in inclusion.reached(h) for h in inclusion.direct(path) if h != source.path
        )
        if (header := inclusion.spell(needed.source.path, path, error))
    ]
    return Remedy(
        f"Declare '{name}' forward in {PurePosixPath(source.path).name}",
        tuple(edits),
        tuple(includes),
        basis=FORCED,
    )


def _with_declaration(
    removals: list[Edit], source: Source, text: str, needed: Declaration, first_use: int
) -> list[Edit]:
    blocks = [d for d in source.declarations if d.kind == "namespace" and d.first < first_use < d.last]
    if home := next((d for d in blocks if (*d.scope, d.name) == needed.scope), None):
        start = source.line_start(source.line_of(home.index + 1) + 1)
        return [*removals, Edit(source.path, start, start, f"\n{text}\n")]
    for namespace in reversed(needed.scope):
        text = f"namespace {namespace} {{\n{text}\n}}"
    if removals and source.words.count("#include") == 1:
        return [Edit(source.path, removals[0].start, removals[0].end, f"{text}\n")]
    return [*removals, after_includes(source, text, first_use)]


def _uses(source: Source, function: Declaration, name: str, members: set[str]) -> bool:
    """Whether an inline body reaches into the class through something declared with its type."""
    holders = {
        next((word for word in source.words[at + 1 : at + 5] if word.isidentifier() and word != "const"), "")
        for at in source.occurrences(name)
    }
    body = (
        range(source.partners.get(function.last, function.last), function.last) if function.has_body else ()
    )
    return any(
        source.words[at] in members
        and source.word(at - 2) in (*holders, name, ")")
        and not source.is_bare(at)
        for at in body
    )


def _moved_out(header: Source, function: Declaration, unit: Source) -> list[Edit]:
    opening = header.partners[function.last]
    head = header.words[function.first : opening]
    if {"template", "constexpr", "auto", "=", ":", "inline"} & set(head) or function.within.kind != "class":
        return []
    first = next(at for at in range(function.first, opening) if header.words[at] not in _ONLY_IN_CLASS)
    last = next(at for at in range(opening - 1, first, -1) if header.words[at] not in _ONLY_IN_CLASS)
    blocks = [d for d in unit.declarations if d.kind == "namespace" and d.last < len(unit.tokens)]
    blocks = [d for d in blocks if function.scope[: len(d.scope) + 1] == (*d.scope, d.name)]
    home = max(blocks, key=lambda block: len(block.scope), default=None)
    owner = function.scope[len(home.scope) + 1 if home else 0 :]
    result = decode(header.data[header.tokens[first].start : header.tokens[function.index].start])
    indent = header.data[
        header.line_start(header.line_of(function.first)) : header.tokens[function.first].start
    ]
    body = decode(header.data[header.tokens[last].end : header.tokens[function.last].end])
    if last < opening - 1:
        body = " " + header.between(opening, function.last)
    body = body.replace("\n" + decode(indent), "\n")
    definition = f"{result}{spelt(owner)}::{header.between(function.index, last)}{body}\n"
    at = unit.line_start(unit.line_of(home.last)) if home else len(unit.data)
    spaced = f"{definition}\n" if unit.data[:at].endswith((b"\n\n", b"\n\r\n")) else f"\n{definition}"
    return [
        Edit(header.path, header.tokens[opening - 1].end, header.tokens[function.last].end, ";"),
        Edit(unit.path, at, at, spaced),
    ]
