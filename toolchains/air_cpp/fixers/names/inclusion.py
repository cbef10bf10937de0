"""Which file includes which, and how a file would spell a header."""

import posixpath
import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic

# Only to read the graph, for which parsing every file would take too long.
_INCLUDE = re.compile(r'^\ufeff?[ \t]*#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)', re.MULTILINE)
_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")


@lru_cache(maxsize=4096)
def includes_in(text: str) -> tuple[str, ...]:
    """Each with its quotes or brackets."""
    return tuple(_INCLUDE.findall(text))


class Inclusion:
    """Use it through `scene.shared`."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for path in scene.code_paths:
            self.by_name[posixpath.basename(path)].append(path)
        self._reached: dict[str, list[str]] = {}
        self._commands: dict[str | None, tuple[str | None, list[str]]] = {}

    def resolve(self, spelt: str, includer: str) -> str | None:
        """The project's file that an include most likely means, whatever the include path."""
        name = spelt[1:-1]
        namesakes = self.by_name.get(posixpath.basename(name), [])
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
        if spelt[0] == '"' and beside in namesakes:
            return beside
        matching = [path for path in namesakes if f"/{path}".endswith(f"/{name}")]
        return max(matching, key=lambda path: len(posixpath.commonpath([path, includer])), default=None)

    def direct(self, path: str) -> list[str]:
        return [
            found for spelt in includes_in(self._scene.text(path)) if (found := self.resolve(spelt, path))
        ]

    def reached(self, path: str) -> list[str]:
        """The file and the project's headers that it brings in, nearest first."""
        if path not in self._reached:
            order, seen = [path], {path}
            for current in order:
                fresh = [header for header in dict.fromkeys(self.direct(current)) if header not in seen]
                seen.update(fresh)
                order += fresh
            self._reached[path] = order
        return self._reached[path]

    def brings_in(self, path: str, spelt: str) -> bool:
        return any(spelt in includes_in(self._scene.text(reached)) for reached in self.reached(path))

    def unit_of(self, error: Diagnostic) -> str | None:
        return self._command(error)[0]

    def is_c(self, error: Diagnostic) -> bool:
        return (self.unit_of(error) or (error.output or error.file or "").removesuffix(".o")).endswith(".c")

    def spellings_in_use(self, header: str) -> Counter[str]:
        return Counter(
            spelt
            for path in self._scene.mentioning(posixpath.basename(header))
            for spelt in includes_in(self._scene.text(path))
            if self.resolve(spelt, path) == header
        )

    def spell(self, header: str, includer: str, error: Diagnostic) -> str | None:
        """As the project does, among the ways that the failed step allows. None if it allows none."""
        folders = self._command(error)[1]
        relative = posixpath.relpath(f"/{header}", f"/{posixpath.dirname(includer)}")
        rooted = [
            header.removeprefix(f"{folder}/")
            for folder in folders
            if folder == "." or header.startswith(f"{folder}/")
        ]
        for spelt, _ in self.spellings_in_use(header).most_common():
            if spelt[1:-1] in rooted or spelt == f'"{relative}"':
                return spelt
        habits = [
            (spelt, found)
            for spelt in includes_in(self._scene.text(includer))
            if (found := self.resolve(spelt, includer))
        ]
        for spelt, found in habits:
            for name in rooted:
                if found.removesuffix(spelt[1:-1]) == header.removesuffix(name):
                    return f"{spelt[0]}{name}{spelt[-1]}"
        if not relative.startswith("../") or any(spelt.startswith('"../') for spelt, _ in habits):
            rooted.append(relative)
        return f'"{min(rooted, key=len)}"' if rooted else None

    def _command(self, error: Diagnostic) -> tuple[str | None, list[str]]:
        if error.output not in self._commands:
            self._commands[error.output] = None, []
            if command := self._scene.command_of(error):
                argv = command.argv
                given = [
                    word.removeprefix(option) or following
                    for word, following in pairwise(argv)
                    for option in _OPTIONS
                    if word.startswith(option)
                ]
                folders = [self._scene.project_path(command.directory / Path(word)) for word in given]
                self._commands[error.output] = (
                    self._scene.project_path(command.file),
                    [f for f in folders if f],
                )
        return self._commands[error.output]
