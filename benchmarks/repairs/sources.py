"""The green sources as mutation operators see them, and what an operator yields."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

T = TypeVar("T")

# New contents by path, laid over the green tree. None removes the file.
Overlay = Mapping[str, str | None]

AREAS = {
    "samples": ("googletest/samples/",),
    "gtest": ("googletest/src/",),
    "gmock": ("googlemock/src/", "googlemock/include/"),
    # Every translation unit includes these, so a break here is dear.
    "include": ("googletest/include/",),
}
GTEST_LISTS = "googletest/CMakeLists.txt"
GMOCK_LISTS = "googlemock/CMakeLists.txt"
COMMENT = r"//[^\n]*|/\*.*?\*/"
LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""


@dataclass(frozen=True)
class Break:
    broken: Overlay
    # Empty when the known fix gives back the green tree.
    fixed: Overlay = field(default_factory=dict)


@dataclass(frozen=True)
class Site:
    path: str
    text: str
    match: re.Match[str]

    def __getitem__(self, group: int | str) -> str:
        return self.text[slice(*self.match.span(group))]

    def replaced(self, new: str, group: int | str = 0) -> dict[str, str]:
        start, end = self.match.span(group)
        return {self.path: self.text[:start] + new + self.text[end:]}


@dataclass(frozen=True)
class Sources:
    text: Mapping[str, str]
    # The files that the build compiles, with comments, literals, directives and skipped branches
    # blanked. Offsets are those of `text`.
    code: Mapping[str, str]

    def paths(self, area: str) -> list[str]:
        return sorted(path for path in self.code if path.startswith(AREAS[area]))

    def in_code(self, area: str, pattern: str) -> Iterator[Site]:
        for path in self.paths(area):
            for match in re.finditer(pattern, self.code[path], re.MULTILINE):
                yield Site(path, self.text[path], match)

    def in_text(self, area: str, pattern: str) -> Iterator[Site]:
        for path in self.paths(area):
            yield from self.in_file(path, pattern)

    def in_file(self, path: str, pattern: str) -> Iterator[Site]:
        for match in re.finditer(pattern, self.text[path], re.MULTILINE):
            yield Site(path, self.text[path], match)

    def after_sample(self, target: str, command: str) -> dict[str, str]:
        """The list file, with a command added below the line that defines a sample."""
        site = next(self.in_file(GTEST_LISTS, rf"^  cxx_executable\({target} .*\n"))
        return site.replaced(f"{site[0]}  {command}\n")

    def with_sample_source(self, target: str, source: str) -> dict[str, str]:
        site = next(self.in_file(GTEST_LISTS, rf"^  cxx_executable\({target} .*(\))"))
        return site.replaced(f" {source})", 1)


# Drawing is lazy, as each break holds whole files and some patterns match thousands of times.
Operator = Callable[[Sources, str, Random], Iterator[Break]]


def shuffled(items: Iterable[T], random: Random) -> list[T]:
    listed = list(items)
    random.shuffle(listed)
    return listed


def substitution(pattern: str, template: str = "") -> Operator:
    """An operator that rewrites the group `site` of one match in compiled code."""

    def operator(sources: Sources, area: str, random: Random) -> Iterator[Break]:
        for site in shuffled(sources.in_code(area, pattern), random):
            groups = {name: site[name] for name in site.match.groupdict()}
            yield Break(site.replaced(template.format(**groups), "site"))

    return operator


def mistyped(word: str, random: Random) -> str:
    at = random.randrange(1, len(word) - 1)
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    slips = [swapped, word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:]]
    return random.choice([slip for slip in slips if slip != word])


def sample_target(path: str) -> str:
    return re.findall(r"sample\d+", path)[0] + "_unittest"


def blanked(text: str) -> str:
    return re.sub(f"{COMMENT}|{LITERAL}", lambda found: re.sub(r".", " ", found[0]), text, flags=re.DOTALL)
