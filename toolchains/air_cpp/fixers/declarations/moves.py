"""A copy of a value that can only be moved."""

import re
from collections.abc import Sequence

from air_cpp.fixers.declarations.blocks import is_name
from air_cpp.fixers.declarations.places import offer_for_all, places_of, reports_of
from air_cpp.fixers.declarations.signatures import Signature, signature_around
from air_cpp.fixers.declarations.source import Source, one
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic

_COPY = re.compile(
    r"use of deleted function '.*\(const .*&\)|call to (?:implicitly-)?deleted (?:copy )?constructor"
    r"|overload resolution selected deleted operator '='|.*copy assignment operator is implicitly deleted"
    r"|no matching function for call to '(?:std::)?construct_at|cannot bind rvalue reference"
    r"|rvalue reference to type"
)
_WORD = re.compile(r"\w+")
_APPENDS = ("push_back", "emplace_back")


def avoid_copy(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    place = next(places_of(error, scene), None) if _COPY.match(error.message) else None
    function = signature_around(*place) if place else None
    if not place or not function or not function.body:
        return None
    source, at = place
    outer = source.parent[at]
    if source[outer] == "(" and source[outer - 1] == "for":
        return _by_reference(source, outer)
    types = {word for report in reports_of(error)[:4] for word in _WORD.findall(report.message)}
    line = range(max(function.close, source.at(source.line(at))), source.at(source.line(at) + 1))
    copied = [index for index in line if _is_copied_local(function, index, types)]
    return _moved(function, min(copied, key=lambda index: abs(index - at - 1))) if copied else None


def _by_reference(source: Source, opener: int) -> Repair | None:
    colon = next((i for i in source.level(opener + 1, source.partner.get(opener)) if source[i] == ":"), None)
    if colon is None or {"&", "&&"} & set(source.words(range(opener, colon))):
        return None
    name = source.partner.get(colon - 1, colon - 1)
    edits = [source.after(name - 1, "&")]
    body = source.partner[opener] + 1
    end = source.partner.get(body) or next((i for i in source.level(body) if source[i] == ";"), body)
    # Through `->` a const pointer still reaches a value that can change.
    if source[opener + 1] != "const" and all(
        source[i + 1] == "->" or source[i - 1] == "*" for i in source.find(source[name], range(body, end))
    ):
        edits.append(source.before(opener + 1, "const "))
    return Repair(f"Take {source.text(range(name, colon))} by reference", edits, FORCED)


def _is_copied_local(function: Signature, at: int, types: set[str]) -> bool:
    source = function.source
    if not is_name(source[at]) or source[at - 1] not in "(,={" or source[at + 1] not in "),;}":
        return False
    declared = _declaration(function, at)
    if declared is None or source[at - 2] == "move":
        return False
    start = (
        next(i for i in range(declared, -2, -1) if i < 0 or source[i] in "(;{}" or _splits(function, i)) + 1
    )
    words = set(source.words(range(start, declared)))
    return source[start] != "const" and bool(
        words & (types | {"auto"}) - {"std", "int"} or any(w.endswith("Ptr") for w in words)
    )


def _splits(function: Signature, at: int) -> bool:
    return any(parameter.span.start == at + 1 for parameter in function.parameters)


def _declaration(function: Signature, at: int) -> int | None:
    """Of a parameter or a local that owns its value."""
    source = function.source
    first = source.find(source[at], range(function.named.stop, at + 1))
    owns = (i for i in first[:-1] if source[i - 1] in (">", "&&") or is_name(source[i - 1]))
    return next((i for i in owns if source[i - 1] != "return"), None)


def _moved(function: Signature, at: int) -> Repair | None:
    source, name = function.source, function.source[at]
    declared = _declaration(function, at) or 0
    if any(source[i] in ("for", "while", "do") and _loop_holds(source, i, at) for i in range(declared, at)):
        return None
    start = source.statement_start(next((i for i in source.around(at) if source[i] == "("), at))
    uses = [i for i in source.find(name, range(max(start, declared + 1), function.body.stop)) if i != at]
    uses = [
        i
        for i in uses
        if source[i - 1] not in (".", "->") and not (i < function.body.start and source[i + 1] in "({")
    ]
    followed = _through_container(source, at, uses) if uses else []
    if followed is None:
        return None
    return Repair(
        f"Move {name} instead of copying it",
        [source.replace(one(at), f"std::move({name})"), *followed],
        FORCED,
    )


def _loop_holds(source: Source, keyword: int, at: int) -> bool:
    body = keyword + 1 if source[keyword] == "do" else source.partner.get(keyword + 1, keyword) + 1
    return at < (source.partner.get(body) or next((i for i in source.level(body) if source[i] == ";"), body))


def _through_container(source: Source, at: int, uses: list[int]) -> list[Edit] | None:
    """What the very next statement reads of an appended pointer, it can read from the container."""
    container = at - 4
    if (
        source[at - 2] not in _APPENDS
        or source[at - 3] != "."
        or source.words((at + 1, at + 2)) != (")", ";")
    ):
        return None
    end = next((i for i in range(at + 3, len(source)) if source[i] in (";", "{", "}")), at)
    following = range(at + 3, end)
    if source[container - 1] not in (";", "{", "}") or source.find(source[container], following):
        return None
    if not all(
        use in following and (source[use + 1] in ("->", ".") or source[use - 1] == "*") for use in uses
    ):
        return None
    return [source.replace(one(use), f"{source[container]}.back()") for use in uses]
