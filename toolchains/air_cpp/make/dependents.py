"""Which sources may include a file, judged by names alone. It errs on the side of too many."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from air_cpp.filekinds import is_code
from air_lsp.api import read_text

_INCLUDE = re.compile(
    r'^[\ufeff \t]*#[ \t]*include(?:_next)?[ \t]*(?:["<](?:[^">\n]*/)?([^">\n]+))?', re.MULTILINE
)


def names_reaching(names: Iterable[str], sources: Path) -> set[str]:
    """These base names, and those of every file that includes one of them, however indirectly."""
    includers = defaultdict(set)
    for path in sources.rglob("*"):
        if is_code(path.name):
            for included in _INCLUDE.findall(read_text(path) or ""):
                includers[included].add(path.name)
    # A file that includes through a macro may include anything.
    pending, reached = [*names, *includers[""]], set()
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += includers[name]
    return reached
