"""A rename or a move that the user has begun. The known fix completes it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from random import Random

from sources import AREAS, Break, Operator, Site, Sources, blanked, shuffled

# Each pattern finds where a name is introduced: the places that the user has already changed.
_FUNCTION = r"^ *(?!return|else)\w[\w:<>*&]*(?: \w[\w:<>*&]*)* (?:\w+::)?(?P<name>[A-Z][a-z]\w{4,})\("
_FIELD = r"^ +(?!return|delete)\w[\w:<>*& ]* (?P<name>[a-z]\w{3,}_);"
_CLASS = r"^class (?P<name>[A-Z][a-z]\w{4,}) (?:: .*)?{"
_CONSTANT = r"^(?:static )?const [\w:]+ (?P<name>k[A-Z]\w+)(?:\[\])? ="


def rename(introduction: str, *templates: str) -> Operator:
    def operator(sources: Sources, area: str, random: Random) -> Iterator[Break]:
        introduced: dict[str, list[Site]] = {}
        for site in sources.in_code(area, introduction):
            introduced.setdefault(site["name"], []).append(site)
        for name in shuffled(sorted(introduced), random):
            begun = introduced[name]
            # The arguments of TEST only look like uses.
            uses = list(sources.in_code(area, rf"(?<!TEST\()\b(?P<name>{name})\b(?!\) +{{$)"))
            one_entity = len(begun) <= (2 if introduction == _FUNCTION else 1)
            if one_entity and len(uses) > len(begun) and _all_compiled(sources, area, name, uses):
                new = random.choice(templates).format(name=name, tail=name[1:])
                yield Break(_renamed(begun, new), _renamed(uses, new))

    return operator


def renamed_header(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for path in shuffled((path for path in sources.paths(area) if path.endswith(".h")), random):
        old = PurePosixPath(path)
        new = old.with_name(random.choice(["{}_api.h", "{}.hpp", "core_{}.h"]).format(old.stem))
        broken = {path: None, str(new): sources.text[path]}
        include = re.compile(rf'^(#include "(?:\w+/)*){re.escape(old.name)}"', re.M)
        updated = {
            user: include.sub(rf'\g<1>{new.name}"', text)
            for user, text in sources.text.items()
            if include.search(text)
        }
        yield Break(broken, updated | broken)


def into_namespace(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_code(area, r"^(?P<head>\w+ (?P<name>\w+)\(.*\));$"), random):
        source = str(PurePosixPath(site.path).with_suffix(".cc"))
        space = random.choice(["math", "numeric"])
        for definition in sources.in_file(source, rf"^{re.escape(site['head'])} {{(?s:.*?)^}}"):
            broken: dict[str, str] = {}
            for moved in (site, definition):
                broken |= moved.replaced(f"namespace {space} {{\n{moved[0]}\n}}  // namespace {space}")
            calls = sources.in_code(area, rf"\b(?P<name>{site['name']})\(")
            callers = [call for call in calls if call.path == source.replace(".cc", "_unittest.cc")]
            yield Break(broken, broken | _renamed(callers, f"{space}::{site['name']}"))


def _all_compiled(sources: Sources, area: str, name: str, uses: Sequence[Site]) -> bool:
    """A use that the build never sees would make the known fix a matter of opinion."""
    if area == "samples":
        return True
    texts = (text for path, text in sources.text.items() if not path.startswith(AREAS["samples"]))
    return len(uses) == sum(len(re.findall(rf"\b{name}\b", blanked(text))) for text in texts if name in text)


def _renamed(sites: Sequence[Site], new: str) -> dict[str, str]:
    files: dict[str, str] = {}
    for site in reversed(sites):
        text = files.get(site.path, site.text)
        start, end = site.match.span("name")
        files[site.path] = text[:start] + new + text[end:]
    return files


_function = rename(_FUNCTION, "Do{name}", "{name}Checked", "Try{name}")
_field = rename(_FIELD, "current_{name}", "{name}value_", "stored_{name}")
_class = rename(_CLASS, "Basic{name}", "Default{name}")

SLOTS: list[tuple[str, Operator, str]] = [
    ("function", _function, "samples"),
    ("field", _field, "gtest"),
    ("header", renamed_header, "samples"),
    ("function", _function, "gmock"),
    ("class", _class, "samples"),
    ("constant", rename(_CONSTANT, "kDefault{tail}", "{name}Value"), "gtest"),
    ("namespace", into_namespace, "samples"),
    ("field", _field, "samples"),
    ("function", _function, "gtest"),
    ("class", _class, "gmock"),
    ("header", renamed_header, "gtest"),
]
