"""How and where a test went wrong, so that one failure can be told from another."""

import re

from air_lsp.api import Diagnostic

_COMPLAINT = re.compile(
    r"(?i)(?<!\b0 )(\bfail\w*|error\w*|exception|\bnot ok|\bexpected|\bassert\w*|\bpanic)\b(?!\W*0\b)|[✕✗✘]"
)
_GOOD_NEWS = re.compile(r"(?i)^\W*(ok|pass|✓|✔)(?!\w)|\.\.\. (ok|passed)$")
_SANITIZER = re.compile(r":\d+: runtime error: |(ERROR|WARNING): \w+Sanitizer: ")
# A runner's excerpt of the source, which moves when that is edited.
_EXCERPT = re.compile(r"\s*>?\s*\d* +\| ?")


def of_failure(error: Diagnostic) -> list[str]:
    """Its message, and the functions that led there."""
    lines = [line.strip() for line in error.message.split("\n") if not _EXCERPT.match(line)]
    return [*lines, *(f"{note.file}: {note.message}" for note in error.notes[:3])]


def complaints(output: str) -> list[str]:
    lines = (line.strip()[:300] for line in output.split("\n") if not _EXCERPT.match(line))
    said = (line for line in lines if _COMPLAINT.search(line) and not _GOOD_NEWS.search(line))
    return [re.sub(r"^not ok \d+", "not ok", line) for line in said]


def sanitizer_reports(output: str) -> list[str]:
    return [re.sub(r"\b\d\w*", "N", line[:300]) for line in output.split("\n") if _SANITIZER.search(line)]
