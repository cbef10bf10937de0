"""A header that is included twice, and has no guard or a broken one."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from air_cpp.filekinds import is_header
from air_cpp.fixers.declarations.places import is_own, offer_for_all, source_of
from air_cpp.fixers.declarations.source import Source
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic

_SYMPTOM = re.compile(
    r"redefinition of|multiple definition of|redeclaration of|conflicting|typedef redefinition"
)
_MOST_NEIGHBOURS = 5


def guard_header(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    if not (error.file and _SYMPTOM.match(error.message) and is_own(error.file) and is_header(error.file)):
        return None
    if not any(
        (note.file, note.line) == (error.file, error.line) or "included multiple times" in note.message
        for note in error.notes
    ):
        return None
    source = source_of(error.file, scene)
    title = f"Guard {PurePosixPath(source.path).name} against repeated inclusion"
    tested, defined = _guard(source)
    if tested:
        line = source.directives[0][0] + 1
        is_misspelt = defined and source.directives[1][0] == line
        end = source.offset(line + 1 if is_misspelt else line)
        edit = Edit(source.path, source.offset(line), end, f"#define {tested}\n")
        return Repair(title, [edit], FORCED) if tested != defined else None
    return Repair(title, _new_guard(source, _macro_for(source.path, scene)), FORCED)


def _guard(source: Source) -> tuple[str, str]:
    """The macros that the opening `#ifndef` tests, and that the `#define` after it defines."""
    first, second = (text.split() for _, text in [*source.directives, (0, ""), (0, "")][:2])
    if first[:1] != ["ifndef"] or len(first) < 2 or source.line(0) in range(1, source.directives[0][0]):
        return "", ""
    if source.directives[-1][0] < source.line(len(source) - 1):
        return "", ""
    return first[1], second[1] if second[:1] == ["define"] and len(second) > 1 else ""


def _macro_for(path: str, scene: Scene) -> str | None:
    """Named as the nearest guarded header's is. None where `#pragma once` is the custom."""
    headers = [other for other in scene.code_paths if is_header(other) and other != path]
    headers.sort(key=lambda other: -len(set(PurePosixPath(other).parents) & set(PurePosixPath(path).parents)))
    own = _shouted(path)
    for header in headers[:_MOST_NEIGHBOURS]:
        if "#pragma once" in scene.text(header):
            return None
        tested, defined = _guard(source_of(header, scene))
        if tested and tested == defined:
            head, stem, tail = tested.rpartition(_shouted(header))
            macro = head + own + tail if stem else f"{own}_H"
            while scene.mentioning(f"define {macro}\n"):
                macro += "_"
            return macro
    return None


def _shouted(path: str) -> str:
    return re.sub(r"\W", "_", PurePosixPath(path).stem).upper()


def _new_guard(source: Source, macro: str | None) -> list[Edit]:
    """Below the comment that opens the file, but above one that belongs to the first declaration."""
    line = min(source.line(0), *(number for number, _ in source.directives[:1]), len(source.lines))
    while line == source.line(0) and line > 1 and source.lines[line - 2].strip():
        line = max((n + 2 for n in range(line - 1) if source.lines[n].strip() == b""), default=1)
    start, end = source.offset(line), len(source.data)
    if macro is None:
        return [Edit(source.path, start, start, "#pragma once\n\n")]
    gap = "\n" if source.data.endswith(b"\n") else "\n\n"
    return [
        Edit(source.path, start, start, f"#ifndef {macro}\n#define {macro}\n\n"),
        Edit(source.path, end, end, f"{gap}#endif  // {macro}\n"),
    ]
