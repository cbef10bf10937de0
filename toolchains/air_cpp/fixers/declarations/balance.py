"""Finds the file whose brackets do not pair up. The errors that follow from one can be of any kind."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from air_cpp.fixers.declarations.places import earlier_source, is_own, same_step, source_of
from air_cpp.fixers.declarations.source import Source, read_source
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Diagnostic, decode

_SYMPTOM = re.compile(
    r"expected |extraneous |unterminated (?:arg|func)|missing '}'|.*definition is not allowed here"
    r"|qualified-id in declaration|extra qualification|too many errors|namespaces can only|.* does not name a"
)
_BRACKETS = frozenset("()[]{}")


def unbalanced(error: Diagnostic, scene: Scene) -> Iterator[Source]:
    if error.stage != "compile" or (error.code or "").startswith("-W"):
        return
    symptoms = [other for other in same_step(error, scene) if _SYMPTOM.match(other.message)]
    if not symptoms:
        return
    named = [note.file for other in symptoms for note in other.notes if "to match this" in note.message]
    for path in dict.fromkeys([error.file, *named, *(e.file for e in symptoms), *scene.recent.paths]):
        if path and is_own(path) and _may_be_unbalanced(scene.text(path)):
            source = source_of(path, scene)
            if source.unmatched:
                yield source


def lone_slip(source: Source, brackets: str, scene: Scene) -> Repair | None:
    """The bracket that the user's recent change dropped or added, in a line that is otherwise as it was."""
    earlier = earlier_source(source.path, scene)
    if not earlier:
        return None
    for kind, a, a_end, b, b_end in SequenceMatcher(None, earlier.lines, source.lines).get_opcodes():
        old = range(earlier.at(a + 1), earlier.at(a_end + 1))
        new = range(source.at(b + 1), source.at(b_end + 1))
        if kind == "delete" and earlier.words(old) in ((brackets[1],), (brackets[1], ";")):
            lost = decode(earlier.lines[earlier.line(old[0]) - 1].rstrip(b"\r"))
            start = source.offset(b + 1)
            edit = Edit(source.path, start, start, f"{lost}\n")
            if not _edited(source, edit).unmatched:
                return Repair(f"Add the missing '{brackets[1]}'", [edit], FORCED)
        if kind != "replace" or abs(len(old) - len(new)) != 1 or not new or not old:
            continue
        was, now = earlier.words(old), source.words(new)
        longer, shorter = (was, now) if len(was) > len(now) else (now, was)
        odd = next((n for n, word in enumerate(shorter) if word != longer[n]), len(shorter))
        if longer[odd] not in brackets or longer[odd + 1 :] != shorter[odd:]:
            continue
        edit = source.replace(new, earlier.text(old))
        if not _edited(source, edit).unmatched:
            verb = "Add the missing" if longer is was else "Remove the extra"
            return Repair(f"{verb} '{longer[odd]}'", [edit], FORCED)
    return None


def _edited(source: Source, edit: Edit) -> Source:
    return read_source(
        source.path, decode(source.data[: edit.start]) + edit.text + decode(source.data[edit.end :])
    )


def _may_be_unbalanced(text: str) -> bool:
    return any(text.count(opener) != text.count(closer) for opener, closer in ("()", "[]", "{}")) or any(
        f"'{bracket}'" in text or f'{bracket}"' in text for bracket in _BRACKETS
    )
