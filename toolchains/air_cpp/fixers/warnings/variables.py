"""A variable that is never read."""

from air_cpp.fixers.declarations.blocks import ASSIGNMENTS, PRIMITIVES, block_kind, is_name
from air_cpp.fixers.declarations.places import earlier_source
from air_cpp.fixers.declarations.signatures import list_items
from air_cpp.fixers.declarations.source import Source
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.warnings.site import Site
from air_lsp.api import FORCED, encode

_OBSERVERS = frozenset({"sizeof", "size", "length", "empty", "begin", "end", "c_str", "data", "strlen"})


def drop_variable(site: Site) -> list[Repair]:
    if not _is_plain_declaration(site):
        return []
    # A use that the compiler did not see is in an assertion, or in another configuration.
    removal = None if _other_mentions(site) or _in_directive(site) or _is_new(site) else _undeclared(site)
    return [
        *([Repair(f"Remove the unused variable {site.word}", [removal], FORCED)] if removal else []),
        *_marked(site),
    ]


def drop_written_variable(site: Site) -> list[Repair]:
    if not _is_plain_declaration(site):
        return []
    edits = [_undeclared(site), *(_unassigned(site.source, at) for at in _other_mentions(site))]
    if not all(edits) or _in_directive(site) or _is_new(site):
        return _marked(site)
    return [
        Repair(f"Remove {site.word}, which is never read", [edit for edit in edits if edit], FORCED),
        *_marked(site),
    ]


def _is_plain_declaration(site: Site) -> bool:
    is_named = site.word == site.subject.rpartition("::")[2]
    return is_named and site.source[site.source.parent[site.at]] in ("{", "")


def _is_new(site: Site) -> bool:
    """What the user has just written is about to be used."""
    earlier = earlier_source(site.source.path, site.scene)
    return earlier is not None and len(earlier.find(site.word)) < len(site.source.find(site.word))


def _is_local(site: Site) -> bool:
    brace = site.source.parent[site.at]
    return brace >= 0 and block_kind(site.source, brace) != "namespace"


def _other_mentions(site: Site) -> list[int]:
    source = site.source
    scope = range(site.at + 1, source.partner.get(source.parent[site.at], len(source)))
    return [at for at in source.find(site.word, scope) if source[at - 1] not in (".", "->", "::")]


def _in_directive(site: Site) -> bool:
    return any(
        text.startswith("define") and site.word in text.replace("(", " ").replace(")", " ").split()
        for _, text in site.source.directives
    )


def _end(source: Source, at: int) -> int:
    return next((index for index in source.level(at) if source[index] == ";"), len(source) - 1)


def _marked(site: Site) -> list[Repair]:
    source, title = site.source, f"Mark {site.word} as possibly unused"
    if site.has_cpp17 or not _is_local(site):
        return [
            Repair(title, [source.before(source.statement_start(site.at), site.unused_attribute)], FORCED)
        ]
    end = _end(source, site.at)
    use = f"{source.indent(site.at)}(void){site.word};"
    if not source.starts_line(end + 1):
        return [Repair(title, [source.after(end, f" {use.strip()}")], FORCED)]
    offset = source.offset(source.line(end) + 1)
    return [Repair(title, [Edit(source.path, offset, offset, f"{use}\n")], FORCED)]


def _undeclared(site: Site) -> Edit | None:
    source, at = site.source, site.at
    start, end = source.statement_start(at), _end(source, at)
    items = list_items(source, start, end)
    own = next((item for item in items if at in item), None)
    if own is None or source[at - 1] == "}":
        return None
    value = range(at + 1 + (source[at + 1] == "="), own.stop)
    is_constructed = source[at + 1] in ("(", "{") and not PRIMITIVES & set(source.words(range(start, at)))
    if _acts(source, value) or (is_constructed and any(map(is_name, source.words(value)))):
        keeps_call = (
            len(items) == 1 and source[at + 1] == "=" and _is_local(site) and source[start] != "static"
        )
        return _only_call(source, start, value) if keeps_call else None
    if len(items) == 1:
        return _with_comment(source, range(start, end + 1))
    if own != items[0]:
        return Edit(source.path, source.tokens[own.start - 2].end, source.tokens[own[-1]].end, "")
    if source[at - 1] in ("*", "&"):
        return None
    return Edit(source.path, source.tokens[at].start, source.tokens[items[1].start].start, "")


def _unassigned(source: Source, at: int) -> Edit | None:
    start, end = at - (source[at - 1] in ("++", "--")), _end(source, at)
    if source[start - 1] not in (";", "{", "}") or source[source.parent[at]] != "{":
        return None
    if start == at and source[at + 1] not in (*ASSIGNMENTS, "++", "--"):
        return None
    value = range(at + 2, end)
    return _only_call(source, start, value) if _acts(source, value) else source.remove(range(start, end + 1))


def _with_comment(source: Source, span: range) -> Edit:
    line = source.line(span[-1])
    tail = source.data[source.tokens[span[-1]].end : source.offset(line + 1)]
    if source.starts_line(span.start) and tail.strip().startswith(encode("//")):
        return Edit(source.path, source.offset(source.line(span.start)), source.offset(line + 1), "")
    return source.remove(span)


def _only_call(source: Source, start: int, value: range) -> Edit | None:
    words = source.words(source.level(value.start, value.stop))
    is_call = words[-1] == "(" and all(is_name(word) or word in ("(", ".", "->", "::") for word in words)
    if not is_call or "new" in words:
        return None
    return Edit(source.path, source.tokens[start].start, source.tokens[value.start].start, "")


def _acts(source: Source, value: range) -> bool:
    for at in value:
        word, previous = source[at], source[at - 1]
        if word in (*ASSIGNMENTS, "++", "--", "new", "throw", "co_await"):
            return True
        is_callee = (is_name(previous) and previous not in _OBSERVERS) or previous in (")", ">", "]")
        if word == "(" and at > value.start and is_callee:
            return True
    return False
