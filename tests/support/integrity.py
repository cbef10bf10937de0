"""Running the rules of the `integrity` gate on files held in memory."""

from dataclasses import dataclass

from air_cpp.integrity.inspection import inspect
from air_lsp.api import ChangeSet, FileChange


@dataclass
class MemoryFiles:
    texts: dict

    def resolve(self, path):
        return path

    def read(self, path):
        return self.texts.get(path)

    def paths(self):
        return self.texts.keys()


def findings(files, changed, committed=None):
    """`changed` maps a path to its new text, or to None to delete it."""
    changes = ChangeSet.of(FileChange(path, files.get(path), text) for path, text in changed.items())
    return inspect(changes, MemoryFiles(files), committed or {})


def check(expected, files, changed, committed=None):
    """`expected` is "passes", "warns" or "fails": what the signs come to where all of them count."""
    found = [f for f in findings(files, changed, committed) if f.kind != "retirement"]
    verdict = "fails" if any(finding.certain for finding in found) else "warns" if found else "passes"
    assert verdict == expected, [finding.message for finding in found]


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


def cases(**by_verdict):
    return [(verdict, *case) for verdict, group in by_verdict.items() for case in group]
