"""What a model is told about a broken build: the errors, the user's recent change, and the lines involved."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files as package_files

from air_lsp.contracts.diagnostics import Diagnostic, Excerpt
from air_lsp.contracts.text import BOM
from air_lsp.patch.changeset import ChangeSet, Files, PatchRefused
from air_lsp.patch.git_diff import to_diff

_MOST_ERRORS = 6
_MOST_NOTES = 4
_MOST_DIFF_CHARACTERS = 3_000
_MOST_EXCERPT_CHARACTERS = 9_000
# A gap this small costs less to show than a second heading does.
_SMALL_GAP = 3
_SECRET = re.compile(r"(^|/)(\.env[^/]*|id_(rsa|dsa|ecdsa|ed25519)|\.netrc)$|\.(pem|key|p12|pfx)$")


def system_prompt() -> str:
    return package_files(__package__).joinpath("repair.md").read_text("utf-8")


def describe_problem(
    errors: Sequence[Diagnostic], excerpts: Sequence[Excerpt], files: Files, recent: ChangeSet
) -> str:
    """Errors and excerpts come in order of importance. What does not fit is left out."""
    described = "\n".join(map(_describe, errors[:_MOST_ERRORS]))
    more = f"\n({len(errors) - _MOST_ERRORS} more errors follow.)" if len(errors) > _MOST_ERRORS else ""
    sections = [f"The build fails:\n\n{described}{more}"]
    if diff := _recent_diff(recent, {excerpt.path for excerpt in excerpts}):
        sections.append(f"The author's recent change, which is already in the files:\n{_fenced(diff)}")
    return "\n\n".join([*sections, *_render(excerpts, files)])


def _describe(error: Diagnostic) -> str:
    lines = [f"{error}{f' [{error.code}]' if error.code else ''}"]
    for note in error.notes[:_MOST_NOTES]:
        place = f"{note.file}:{note.line}: " if note.file and note.line else ""
        lines.append(f"  {place}note: {note.message}"[:240])
    return "\n".join(line[:500] for line in lines)


def _recent_diff(recent: ChangeSet, involved: set[str]) -> str:
    shown = ""
    for change in sorted(recent, key=lambda change: change.path not in involved):
        if _SECRET.search(change.path):
            continue
        if change.before is None or change.after is None:
            hunks = [f"{'created' if change.before is None else 'deleted'}: {change.path}\n"]
        else:
            hunks = re.split(
                r"^(?=@@ )", to_diff(ChangeSet((change,))).replace("\r", ""), flags=re.MULTILINE
            )[1:]
            hunks = [f"changed: {change.path}\n{hunk}" for hunk in hunks]
        for hunk in hunks:
            shown += hunk if len(shown) + len(hunk) <= _MOST_DIFF_CHARACTERS else ""
    return shown.removesuffix("\n")


def _render(excerpts: Sequence[Excerpt], files: Files) -> Iterator[str]:
    lines = {path: _lines(path, files) for path in {excerpt.path for excerpt in excerpts}}
    kept: defaultdict[str, set[int]] = defaultdict(set)
    room = _MOST_EXCERPT_CHARACTERS
    for excerpt in excerpts:
        text = lines[excerpt.path]
        new = set(range(max(excerpt.first, 1), min(excerpt.last, len(text)) + 1)) - kept[excerpt.path]
        if (
            new
            and (cost := sum(len(text[number - 1]) + 1 for number in new) + len(excerpt.path) + 30) <= room
        ):
            room -= cost
            kept[excerpt.path] |= new
    for path, numbers in kept.items():
        runs: list[list[int]] = []
        for number in sorted(numbers):
            if runs and number - runs[-1][1] <= _SMALL_GAP:
                runs[-1][1] = number
            else:
                runs.append([number, number])
        for first, last in runs:
            body = "\n".join(lines[path][first - 1 : last])
            yield f"{path}, lines {first} to {last}:\n{_fenced(body)}"


def _lines(path: str, files: Files) -> list[str]:
    """Nothing from outside the project is sent, whatever an error or a link points at."""
    try:
        resolved = files.resolve(path)
    except PatchRefused:
        return []
    text = None if _SECRET.search(resolved) else files.read(resolved)
    return text.removeprefix(BOM).replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
