"""`:` written for `::`, and an access specifier without its `:`."""

import re
from collections.abc import Sequence

from air_cpp.fixers.declarations.blocks import is_name
from air_cpp.fixers.declarations.places import offer_for_all, place_of
from air_cpp.fixers.declarations.source import ACCESS, Source, one
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic

_SYMPTOM = re.compile(
    r"expected |(?:found|unexpected) ':'|unknown type name|use of undeclared|no template named|function defin"
    r"|.* (?:was not declared|has not been declared|does not name a type)|unexpected namespace name"
)


def mend_colon(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    if not (error.file and error.line and _SYMPTOM.match(error.message)):
        return None
    line = "".join(scene.text(error.file).split("\n")[error.line - 1 : error.line])
    if not error.message.startswith("expected ':'") and ":" not in line.replace("::", ""):
        return None
    if not (place := place_of(error, scene)):
        return None
    source, at = place
    for index in (at, at - 1, at + 1):
        if _is_half_scope(source, index):
            title = f"Write '::' in {source[index - 1]}::{source[index + 1]}"
            return Repair(title, [source.after(index, ":")], FORCED)
        if error.message.startswith("expected ':'") and source[index] in ACCESS and source[index + 1] != ":":
            edit = (
                source.replace(one(index + 1), ":") if source[index + 1] == ";" else source.after(index, ":")
            )
            return Repair(f"Add the missing ':' after {source[index]}", [edit], FORCED)
    return None


def _is_half_scope(source: Source, at: int) -> bool:
    left, right = source[at - 1], source[at + 1]
    if source[at] != ":" or not (is_name(left) or left == ">") or not (is_name(right) or right == "~"):
        return False
    if source.text(range(at - 1, at + 2)) != f"{left}:{right}" or left in (*ACCESS, "default"):
        return False
    # A range-for, a conditional or a label has one colon of its own.
    start = source.statement_start(at)
    words = source.words(source.level(start, next((i for i in source.level(at) if source[i] in ";{)"), at)))
    own = words.count("?") + (source[start - 2] == "for" and source[start - 1] == "(")
    return source[at - 2] != "case" and (left == "std" or words.count(":") > own)
