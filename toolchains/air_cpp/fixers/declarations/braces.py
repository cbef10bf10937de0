"""A missing or extra brace. The indentation says where it belongs; the compiler cannot."""

from collections.abc import Sequence

from air_cpp.fixers.declarations.balance import lone_slip, unbalanced
from air_cpp.fixers.declarations.blocks import block_kind, is_name
from air_cpp.fixers.declarations.places import Repair, offer
from air_cpp.fixers.declarations.source import ACCESS, Source, one
from air_cpp.fixers.editing import Edit
from air_cpp.fixers.scene import Scene
from air_lsp.api import Candidate, Diagnostic

_WHERE = "the namespace may have been meant to end earlier"


def balance_braces(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    for source in unbalanced(error, scene):
        words = source.words(source.unmatched)
        if "{" in words:
            return offer([lone_slip(source, "{}", scene) or _close(source)], scene)
        if "}" in words:
            return offer([lone_slip(source, "{}", scene) or _open_or_remove(source)], scene)
    return []


def _close(source: Source) -> Repair:
    for at in range(1, len(source) + 1):
        brace = source.partner.get(at, -1) if source[at] == "}" else _brace_before(source, at)
        if not source.starts_line(at) or source[brace] != "{" or _is_label(source, at):
            continue
        depth = source.depth(at) if source[at] else 0
        head = source.depth(_head(source, brace))
        if (depth < head if source[at] == "}" else depth <= head) and block_kind(
            source, brace
        ) != "namespace":
            return Repair("Add the missing '}'", [_closing(source, brace, at)])
    return _close_namespace(source)


def _brace_before(source: Source, at: int) -> int:
    if at < len(source):
        return source.parent[at]
    return at - 1 if source[at - 1] == "{" else source.parent[at - 1]


def _closing(source: Source, brace: int, at: int) -> Edit:
    if source[at] in (";", "else", "catch", ")"):
        return source.before(at, "} " if is_name(source[at]) else "}")
    if source.line(brace) == source.line(at - 1):
        is_list = block_kind(source, brace) in ("list", "enum") and source[at - 1] == ";"
        return (
            source.before(at - 1, "}") if is_list else source.after(at - 1, "}" if brace == at - 1 else " }")
        )
    closer = "}" if block_kind(source, brace) == "code" else "};"
    return _new_line(source, source.line(at - 1), source.indent(_head(source, brace)) + closer)


def _close_namespace(source: Source) -> Repair:
    for number, line in enumerate(source.lines, 1):
        if line.startswith(b" ") and line.split()[:2] == [b"//", b"namespace"]:
            start = source.offset(number)
            return Repair("Close the namespace", [Edit(source.path, start, start, "}")])
    last = len(source) - 1
    braces = [at for at in source.find("{") if source[at - 1] == "namespace" or source[at - 2] == "namespace"]
    for brace in reversed(braces):
        # A closing comment that names another namespace shows which one was left open.
        closer = source.partner.get(brace)
        comment = source.lines[source.line(closer) - 1].partition(b"//")[2].split() if closer else []
        if closer and comment[:1] == [b"namespace"] and comment[-1].decode() != source[brace - 1]:
            return Repair("Close the namespace", [_new_line(source, source.line(closer) - 1, "}")], _WHERE)
    doubt = _WHERE if any(source[brace - 1] == "namespace" for brace in braces) else None
    return Repair("Close the namespace", [_new_line(source, source.line(last), "}")], doubt)


def _open_or_remove(source: Source) -> Repair:
    stray = next(at for at in source.unmatched if source[at] == "}")
    is_labelled = b"namespace" in source.lines[source.line(stray) - 1]
    for at in source.find("}", range(stray + 1)):
        if not source.starts_line(at):
            brace = source.partner.get(at, -1)
            if source.line(brace) != source.line(at) and source[at - 1] in (";", "}"):
                return Repair("Remove the extra '}'", [source.remove(one(at))])
            continue
        brace = source.partner.get(at, -1)
        if brace >= 0 and block_kind(source, brace) == "namespace":
            is_meant = not is_labelled or b"//" in source.lines[source.line(at) - 1]
            if is_meant and not _opening(source, at):
                continue
        elif brace >= 0 and (
            source.depth(at) <= source.depth(_head(source, brace)) or block_kind(source, brace) == "lambda"
        ):
            continue
        return _opening(source, at) or Repair("Remove the extra '}'", [source.remove(one(at))])
    return Repair("Remove the extra '}'", [source.remove(one(stray))])


def _opening(source: Source, closer: int) -> Repair | None:
    """If indented lines lead up to this brace from a head that opens nothing."""
    starts = (at for at in range(closer - 1, -1, -1) if source.starts_line(at) and not _is_label(source, at))
    head = next((at for at in starts if source.depth(at) <= source.depth(closer)), None)
    if head is None or source.partner.get(closer, -1) >= head:
        return None
    for at in source.level(head + (source[head] == "}"), closer):
        if source[at] in (";", "{"):
            return None
        last = max(at, source.partner.get(at, at))
        if source.starts_line(last + 1) and source[last] not in (",", ":") and source[last + 1] != ":":
            return Repair("Add the missing '{'", [source.after(last, " {")]) if source[last] != "}" else None
    return None


def _head(source: Source, brace: int) -> int:
    """The less indented of the brace's line and the line where its statement starts."""
    outermost = brace
    while source[source.parent[outermost]] == "(":
        outermost = source.parent[outermost]
    return min(brace, source.statement_start(outermost), key=source.depth)


def _is_label(source: Source, at: int) -> bool:
    return source[at] in (*ACCESS, "case", "default") or (is_name(source[at]) and source[at + 1] == ":")


def _new_line(source: Source, after: int, text: str) -> Edit:
    end = source.offset(after) + len(source.lines[after - 1].rstrip(b"\r"))
    return Edit(source.path, end, end, f"\n{text}")
