"""Names that the compiler cannot resolve."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from random import Random

from sources import Break, Operator, Sources, mistyped, shuffled, substitution


def standard_include(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    public = "".join(sources.text[path] for path in sources.paths("include"))
    for site in shuffled(sources.in_text(area, r"^#include (<[\w./]+>).*\n(?!#e)"), random):
        # In the library, a header that is also included elsewhere is seldom missed.
        copies = sum(site[1] in sources.text[path] for path in sources.paths(area))
        before = site.text[: site.match.start()]
        conditions = len(re.findall(r"^# *if", before, re.M)) - len(re.findall(r"^# *endif", before, re.M))
        if area == "samples" or (copies == 1 and site[1] not in public and not conditions):
            yield Break(site.replaced(""))


def project_include(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_text(area, r'^#include "[\w-]+\.h"\n'), random):
        yield Break(site.replaced(""))


def incomplete_type(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_text(area, r'^#include "([\w-]+\.h)"\n'), random):
        header = sources.code[str(PurePosixPath(site.path).with_name(site[1]))]
        classes = re.findall(r"^class (\w+) {", header, re.M)
        if len(classes) == 1:
            declaration = f"class {classes[0]};\n"
            yield Break(site.replaced(declaration), site.replaced(site[0] + declaration))


def misspelling(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_code(area, r"(?:return |= |\.|->)([A-Za-z]\w{5,})\b"), random):
        yield Break(site.replaced(mistyped(site[1], random), 1))


def ambiguous_name(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_text(area, r'^#include "gtest/gtest.h"\n'), random):
        name = random.choice(["count", "distance", "rank"])
        added = f"{site[0]}\nusing namespace std;\n\nint {name} = 0;\n\nint Advance() {{ return ++"
        yield Break(site.replaced(f"{added}{name}; }}\n"), site.replaced(f"{added}::{name}; }}\n"))


SLOTS: list[tuple[str, Operator, str]] = [
    ("standard-include", standard_include, "samples"),
    ("qualifier", substitution(r"[ (](?P<site>std::)\w+"), "gmock"),
    ("misspelling", misspelling, "gtest"),
    ("this", substitution(r"(?P<site>this->)\w+"), "samples"),
    ("typename", substitution(r"(?:typedef|using \w+ =) (?P<site>typename )\w+(?:<.*>)?::\w+"), "gmock"),
    ("project-include", project_include, "samples"),
    ("dot-for-arrow", substitution(r"\w(?P<site>->)\w+\(", "."), "gtest"),
    ("incomplete-type", incomplete_type, "samples"),
    ("template", substitution(r"(?:\.|->|::)(?P<site>template )\w+<"), "gmock"),
    ("standard-include", standard_include, "gtest"),
    ("misspelling", misspelling, "include"),
    ("ambiguous", ambiguous_name, "samples"),
]
