"""What a model is told about a broken build: the errors, and the lines around them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files as package_files

from air_lsp.contracts.diagnostics import Diagnostic
from air_lsp.contracts.text import BOM
from air_lsp.patch.changeset import Files, PatchRefused

_MOST_ERRORS = 8
_MOST_NOTES = 6
_MOST_CHARACTERS = 24_000
_WHOLE_FILE_LINES = 120
_HEAD_LINES = 25
_AROUND_ERROR = 25
_AROUND_NOTE = 6
_SECRET = re.compile(r"(^|/)(\.env[^/]*|id_\w+|\.netrc)$|\.(pem|key|p12|pfx)$")


def system_prompt() -> str:
    return package_files(__package__).joinpath("repair.md").read_text("utf-8")


def describe_problem(errors: Sequence[Diagnostic], files: Files, also: Mapping[str, Iterable[int]]) -> str:
    """`also` names further files to show, with the lines of them that matter."""
    shown = errors[:_MOST_ERRORS]
    wanted: defaultdict[str, set[int]] = defaultdict(set)
    for error in shown:
        if error.file:
            wanted[error.file] |= _around(error.line or 1, _AROUND_ERROR) | set(range(1, _HEAD_LINES))
    for note in (note for error in shown for note in error.notes[:_MOST_NOTES]):
        if note.file and note.line:
            wanted[note.file] |= _around(note.line, _AROUND_NOTE)
    for path, lines in also.items():
        wanted[path] |= set(lines)
    sections = ["The build fails:\n\n" + "\n".join(map(_describe, shown))]
    if len(errors) > len(shown):
        sections[0] += f"\n({len(errors) - len(shown)} more errors follow.)"
    for path, numbers in wanted.items():
        for excerpt in _excerpts(path, numbers, files):
            if sum(map(len, sections)) + len(excerpt) <= _MOST_CHARACTERS:
                sections.append(excerpt)
    return "\n\n".join(sections)


def _describe(error: Diagnostic) -> str:
    lines = [f"{error}{f' [{error.code}]' if error.code else ''}"]
    for note in error.notes[:_MOST_NOTES]:
        place = f"{note.file}:{note.line}: " if note.file and note.line else ""
        lines.append(f"  {place}note: {note.message}")
    return "\n".join(line[:600] for line in lines)


def _around(line: int, reach: int) -> set[int]:
    return set(range(line - reach, line + reach + 1))


def _excerpts(path: str, numbers: set[int], files: Files) -> Iterable[str]:
    """Nothing from outside the project is sent, whatever an error or a link points at."""
    try:
        resolved = files.resolve(path)
    except PatchRefused:
        return
    text = None if _SECRET.search(resolved) else files.read(resolved)
    if not text:
        return
    lines = re.split(r"\r?\n", text.removeprefix(BOM).removesuffix("\n").removesuffix("\r"))
    every = range(1, len(lines) + 1)
    kept = set(every) if len(lines) <= _WHOLE_FILE_LINES else numbers.intersection(every)
    for first in sorted(number for number in kept if number - 1 not in kept):
        last = next(number for number in range(first, len(lines) + 1) if number + 1 not in kept)
        body = "\n".join(lines[first - 1 : last])
        # A fence that the text cannot close.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
        yield f"{resolved}, lines {first} to {last} of {len(lines)}:\n{fence}\n{body}\n{fence}"
