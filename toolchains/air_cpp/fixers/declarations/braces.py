"""A missing or extra brace. The indentation says where it belongs; the compiler cannot."""

from collections.abc import Sequence

from air_cpp.fixers.declarations.balance import lone_slip, unbalanced
from air_cpp.fixers.declarations.blocks import CLASS_KEYS, block_kind, is_name
from air_cpp.fixers.declarations.places import offer
from air_cpp.fixers.declarations.source import ACCESS, Source, one
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic, guess

_ENDS_HEAD = frozenset({")", "const", "noexcept", "override", "final"})
_WHERE = guess("the namespace may have been meant to end earlier")
_PLACE = guess("the brace has several places, and the indentation does not show which")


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
        # A brace that is lost from `} else` leaves its space behind.
        head = source.depth(_head(source, brace)) + (
            source[at] in ("else", "catch", "while") or _ends_namespace(source, at)
        )
        if (depth < head if source[at] == "}" else depth <= head) and block_kind(
            source, brace
        ) != "namespace":
            basis = FORCED if _is_only_place(source, brace, at) else _PLACE
            return Repair("Add the missing '}'", [_closing(source, brace, at)], basis)
    return _close_namespace(source)


def _is_only_place(source: Source, brace: int, at: int) -> bool:
    """The block is indented and what follows is not, or else it holds at most one statement."""
    is_indented = at > brace + 1 and (
        source.line(brace) == source.line(at - 1) or source.depth(at - 1) > source.depth(_head(source, brace))
    )
    if source[at] not in ("}", ""):
        return is_indented or source[at] in (";", "else", "catch", ")")
    statements = [index for index in source.level(brace + 1, at) if source[index] in (";", "{")]
    return len(statements) < 2 or (is_indented and source[source.parent[brace]] != "{")


def _brace_before(source: Source, at: int) -> int:
    if at < len(source):
        return source.parent[at]
    return at - 1 if source[at - 1] == "{" else source.parent[at - 1]


def _closing(source: Source, brace: int, at: int) -> Edit:
    if source[at] in (";", "else", "catch", ")") or (source[at], source[brace - 1]) == ("while", "do"):
        return source.before(at, "} " if is_name(source[at]) else "}")
    if source.line(brace) == source.line(at - 1):
        is_list = block_kind(source, brace) in ("list", "enum", "class") and source[at - 1] == ";"
        return (
            source.before(at - 1, "}") if is_list else source.after(at - 1, "}" if brace == at - 1 else " }")
        )
    closer = "}" if block_kind(source, brace) == "code" else "};"
    return _new_line(source, source.line(at - 1), source.indent(_head(source, brace)) + closer)


def _close_namespace(source: Source) -> Repair:
    for number, line in enumerate(source.lines, 1):
        if line.startswith(b" ") and line.split()[:2] == [b"//", b"namespace"] and len(line.split()) <= 3:
            start = source.offset(number)
            return Repair("Close the namespace", [Edit(source.path, start, start, "}")], FORCED)
    last = len(source) - 1
    braces = [at for at in source.find("{") if source[at - 1] == "namespace" or source[at - 2] == "namespace"]
    for brace in reversed(braces):
        # A closing comment that names another namespace shows which one was left open.
        closer = source.partner.get(brace)
        comment = source.lines[source.line(closer) - 1].partition(b"//")[2].split() if closer else []
        if closer and comment[:1] == [b"namespace"] and comment[-1].decode() != source[brace - 1]:
            return Repair("Close the namespace", [_new_line(source, source.line(closer) - 1, "}")], _WHERE)
    is_named = bool(braces) and all(source[brace - 1] != "namespace" for brace in braces)
    return Repair(
        "Close the namespace", [_new_line(source, source.line(last), "}")], FORCED if is_named else _WHERE
    )


def _open_or_remove(source: Source) -> Repair:
    stray = next(at for at in source.unmatched if source[at] == "}")
    if repair := _opening_of_scope(source):
        return repair
    is_labelled = _ends_namespace(source, stray)
    for at in source.find("}", range(stray + 1)):
        if not source.starts_line(at):
            brace = source.partner.get(at, -1)
            is_early = brace < 0 or block_kind(source, brace) not in ("list", "enum")
            if is_early and source.line(brace) != source.line(at):
                return _opening_in_line(source, at) or Repair(
                    "Remove the extra '}'", [source.remove(one(at))], _PLACE
                )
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
        return _opening(source, at) or _removal(source, at)
    return _removal(source, stray)


def _removal(source: Source, at: int) -> Repair:
    """Of two braces in a row, it does not matter which goes."""
    is_doubled = "}" in (source[at - 1], source[at + 1]) or source.words((at - 2, at - 1)) == ("}", ";")
    return Repair("Remove the extra '}'", [source.remove(one(at))], FORCED if is_doubled else _PLACE)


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
            return (
                Repair("Add the missing '{'", [source.after(last, " {")], FORCED)
                if source[last] != "}"
                else None
            )
    return None


def _opening_of_scope(source: Source) -> Repair | None:
    """After a line that is nothing but the head of a namespace or a class."""
    for at in range(len(source)):
        if (
            source[at] in ("namespace", *CLASS_KEYS)
            and source.starts_line(at)
            and source[source.parent[at]] != "("
        ):
            end = source.at(source.line(at) + 1)
            words = source.words(range(at, end + 1))
            is_whole = is_name(words[-2]) or words[-2] == ">"
            if (
                is_whole
                and not {"{", ";", "(", "="} & set(words)
                and (is_name(words[-1]) or words[-1] == "~")
            ):
                return Repair("Add the missing '{'", [source.after(end - 1, " {")], FORCED)
    return None


def _opening_in_line(source: Source, closer: int) -> Repair | None:
    level = list(source.level(source.at(source.line(closer)), closer + 1))
    if "{" in source.words(level):
        return None
    for at in (index for index in level if "(" in source.words(range(level[0], index))):
        if (
            source[at - 1] in _ENDS_HEAD
            and source[at] not in _ENDS_HEAD
            and (is_name(source[at]) or at == closer)
        ):
            gap = source.tokens[at - 1].end, source.tokens[at].start
            return Repair(
                "Add the missing '{'", [Edit(source.path, *gap, " {" if at == closer else " { ")], FORCED
            )
    return None


def _ends_namespace(source: Source, at: int) -> bool:
    return source[at] == "}" and b"namespace" in source.lines[source.line(at) - 1].partition(b"//")[2]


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
