"""A member's definition written without its class, which makes it a free function."""

import re
from collections.abc import Iterator, Sequence

from air_cpp.filekinds import is_header
from air_cpp.fixers.declarations.members import classes_named, functions_named, undefined_among
from air_cpp.fixers.declarations.places import offer_for_all, offer_rivals, places_of, source_of
from air_cpp.fixers.declarations.reshaping import reshape
from air_cpp.fixers.declarations.signatures import Signature, signature_around, signatures_named
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic

_SYMPTOM = re.compile(
    r".*(?:was not declared in this scope|has not been declared|does not name a type|as non-member"
    r"|must be a non-?static member|is (?:a )?(?:private|protected)|defined but not used"
    r"|must have (?:exactly|either))"
    r"|use of undeclared identifier|invalid use of 'this'|non-member function|unknown type name"
    r"|unused function"
    r"|ISO C\+\+ forbids declaration of|only constructors take|expected (?:unqualified-id|'\)'"
    r"|constructor, dest)"
    r"|a type specifier is required|no previous (?:declaration|prototype)|overloaded 'operator"
)
_MEMBER = re.compile(r"(\w+)::(~?\w+|operator[^\w(]+|operator\(\))(?:\[abi:\w+\])?\(")
_TABLE = re.compile(r"(?:vtable|typeinfo) for (?:.*::)?(\w+)")


def qualify_member(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    if error.stage == "link":
        return offer_for_all(error, scene, _unlinked) if "undefined" in error.message else []
    repairs = _repairs(error, scene)
    return (
        offer_rivals(repairs, "several classes declare it", scene)
        if len(repairs) > 1
        else offer_for_all(error, scene, _only)
    )


def _only(error: Diagnostic, scene: Scene) -> Repair | None:
    repairs = _repairs(error, scene)
    return repairs[0] if len(repairs) == 1 else None


def _repairs(error: Diagnostic, scene: Scene) -> list[Repair]:
    place = next(places_of(error, scene), None) if _SYMPTOM.match(error.message) else None
    stray = signature_around(*place) if place else None
    if not stray or not _is_free(stray):
        return []
    word = stray.source[stray.named.start + stray.name.startswith("~")]
    # A class whose members this file can define is in the file or in a header.
    paths = [path for path in scene.mentioning(word) if path == stray.source.path or is_header(path)]
    members = [f for path in paths for f in signatures_named(source_of(path, scene), stray.name)]
    owners = dict.fromkeys(f.owner for f in members if _fits(stray, f))
    return [
        _qualified(stray, member)
        for owner in owners
        for member in undefined_among(functions_named(stray.name, owner, scene))
        if _fits(stray, member) and (member.is_const == stray.is_const or not _has_twin(member, members))
    ]


def _unlinked(error: Diagnostic, scene: Scene) -> Repair | None:
    for owner, name in _wanted(error.symbol or "", scene):
        for member in undefined_among(functions_named(name, owner, scene)):
            scopes = dict.fromkeys((*member.scope[-2::-1], ""))
            outside = [f for scope in scopes for f in functions_named(name, scope, scene)]
            strays = [f for f in outside if _is_free(f) and _fits(f, member)]
            is_declared = any(
                not f.is_definition and not f.is_in_class and f.types == member.types for f in outside
            )
            if (
                len(strays) == 1
                and not is_declared
                and ("static" in member.prefix or "static" not in strays[0].prefix)
            ):
                return _qualified(strays[0], member)
    return None


def _wanted(symbol: str, scene: Scene) -> Iterator[tuple[str, str]]:
    if table := _TABLE.search(symbol):
        for source, brace in classes_named(table[1], scene):
            for at in source.level(brace + 1, source.partner.get(brace, brace)):
                member = signature_around(source, at) if source[at] == "(" else None
                if member and not member.is_definition:
                    yield table[1], member.name
    elif found := _MEMBER.search(symbol):
        yield found[1], found[2]


def _is_free(function: Signature) -> bool:
    is_plain = not function.qualifiers and not function.is_in_class and "template" not in function.prefix
    return is_plain and function.is_definition


def _fits(stray: Signature, member: Signature) -> bool:
    is_member = member.is_in_class and not member.is_definition and "friend" not in member.prefix
    is_inside = member.scope[: len(stray.scope)] == stray.scope
    return is_member and is_inside and (stray.types, stray.return_type) == (member.types, member.return_type)


def _has_twin(member: Signature, members: list[Signature]) -> bool:
    return any(
        (f.owner, f.types) == (member.owner, member.types) and f.is_const != member.is_const for f in members
    )


def _qualified(stray: Signature, member: Signature) -> Repair:
    source = stray.source
    used = {source[at + 2] for at in source.find("using") if source[at + 1] == "namespace"}
    qualifier = "".join(f"{name}::" for name in member.scope[len(stray.scope) :] if name not in used)
    marks = reshape([stray], member, "", FORCED).edits
    return Repair(
        f"Define {stray.name} as {member.label}",
        [source.before(stray.named.start, qualifier), *marks],
        FORCED,
    )
