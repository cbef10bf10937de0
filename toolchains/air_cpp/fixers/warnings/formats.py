"""A printf conversion that does not fit the type of its argument."""

import re

from msgspec import structs

from air_cpp.fixers.editing import Repair, edit_of
from air_cpp.fixers.warnings.site import Site
from air_lsp.api import FORCED, decode, guess

_TYPE = re.compile(r"argument (?:\d+ )?has type (.*)")
_CONVERSION = re.compile(r"(%[-+ #0-9.*]*)(?:hh|h|ll|l|z|j|t|L)?([a-zA-Z])")
_FAMILIES = ("diuxXo", "fFeEgG")


def match_specifier(site: Site) -> list[Repair]:
    found = _TYPE.search(site.error.message)
    if not found or len(site.error.fixits) != 1 or site.error.fixits[0].file != site.source.path:
        return []
    edit = edit_of(site.error.fixits[0], site.scene.files)
    old = decode(site.source.data[edit.start : edit.end])
    was, suggested = _CONVERSION.fullmatch(old), _CONVERSION.fullmatch(edit.text)
    if not was or not suggested:
        return []
    text, type_ = edit.text, found[1]
    # GCC's suggestion keeps the sign of the old conversion, and fits only this platform's `size_t`.
    if suggested[2] in "di" and "unsigned" in type_:
        text = text[:-1] + "u"
    if re.search(r"\bsize_t(?:ype)?'", type_) and text[-1] in "uxXo":
        text = f"{suggested[1]}z{text[-1]}"
    is_alike = any(was[2] in family and text[-1] in family for family in _FAMILIES)
    basis = FORCED if is_alike else guess(f"the argument may be wrong, rather than {old}")
    return [Repair(f"Change {old} to {text}", [structs.replace(edit, text=text)], basis)]
