"""Code that compiles and does not link."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from random import Random

from sources import (
    GMOCK_LISTS,
    GTEST_LISTS,
    Break,
    Operator,
    Site,
    Sources,
    sample_target,
    shuffled,
    substitution,
)

_BODY = r" {(?:.*}\n|\n(?s:.*?)^}\n)"
_FREE_FUNCTION = rf"^(?P<head>(?P<result>\w+) (?P<name>\w+)\(int \w+\)){_BODY}"
_ANY_FUNCTION = rf"^\w[\w* ]* (?:\w+::)?(?P<name>\w+)\(.*\){_BODY}"
# A header, a function that needs a library of the system, and that library.
_SYSTEM_CALLS = [
    ("crypt.h", 'const char* Hashed(const char* key) { return crypt(key, "ab"); }', "crypt"),
    ("resolv.h", "unsigned Port(const unsigned char* bytes) { return ns_get16(bytes); }", "resolv"),
]


def unlisted_source(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_file(GTEST_LISTS, r" samples/\w+\.cc(?=\))"), random):
        yield Break(site.replaced(""))


def extracted_source(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in _definitions(sources, _ANY_FUNCTION, random):
        new = f"samples/{site['name'].lower()}.cc"
        includes = "".join(re.findall(r"^#include.*\n", site.text, re.M))
        broken = site.replaced("") | {f"googletest/{new}": f"{includes}\n{site[0]}"}
        yield Break(broken, broken | sources.with_sample_source(sample_target(site.path), new))


def unity_source(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_text(area, r'^#include "src/\w+-[\w-]+\.cc"\n'), random):
        yield Break(site.replaced(""))


def project_library(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    lists = GMOCK_LISTS if area == "gmock" else GTEST_LISTS
    for site in shuffled(
        sources.in_file(lists, r"^ *target_link_libraries\(\w+_main PUBLIC \w+\)\n"), random
    ):
        yield Break(site.replaced(""))


def system_library(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for header, function, library in shuffled(_SYSTEM_CALLS, random):
        site = _definitions(sources, r"^#include .*\n(?![\s\S]*#include)", random)[0]
        broken = {site.path: site.replaced(f"{site[0]}#include <{header}>\n")[site.path] + f"\n{function}\n"}
        target = sample_target(site.path)
        yield Break(
            broken, broken | sources.after_sample(target, f"target_link_libraries({target} {library})")
        )


def language_linkage(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in _definitions(sources, _FREE_FUNCTION, random):
        new = f"samples/{site['name'].lower()}.c"
        broken = site.replaced("") | sources.with_sample_source(sample_target(site.path), new)
        broken[f"googletest/{new}"] = f"#include <stdbool.h>\n\n{site[0]}"
        declaration = _declaration(sources, site)
        yield Break(broken, broken | declaration.replaced(f'extern "C" {declaration[0]}'))


def definition_in_header(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in _definitions(sources, _ANY_FUNCTION, random):
        end = next(sources.in_file(_header(site), r"^#endif"))
        yield Break(
            site.replaced("") | end.replaced(f"{site[0]}\n#endif"),
            site.replaced("") | end.replaced(f"inline {site[0]}\n#endif"),
        )


def static_member(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in _definitions(sources, r"^\w[\w* ]* (\w+)::\w+\(.*\) {\n", random):
        private = next(sources.in_file(_header(site), r"^ private:\n"))
        header = private.replaced(f"{private[0]}  static int calls_;\n")
        counting = site.replaced(f"{site[0]}  ++calls_;\n")[site.path]
        defined = f"{counting}\nint {site[1]}::calls_;\n"
        yield Break(header | {site.path: counting}, header | {site.path: defined})


def instantiation(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in _definitions(sources, _FREE_FUNCTION, random):
        head = "template <typename T>\n" + site["head"].replace("(int ", "(T ")
        broken = site.replaced(head, "head") | _declaration(sources, site).replaced(f"{head};")
        explicit = f"\ntemplate {site['result']} {site['name']}<int>(int);\n"
        yield Break(broken, broken | {site.path: broken[site.path] + explicit})


def _definitions(sources: Sources, pattern: str, random: Random) -> list[Site]:
    sites = sources.in_text("samples", pattern)
    return shuffled((site for site in sites if re.search(r"sample\d+\.cc$", site.path)), random)


def _header(site: Site) -> str:
    return str(PurePosixPath(site.path).with_suffix(".h"))


def _declaration(sources: Sources, definition: Site) -> Site:
    return next(sources.in_file(_header(definition), f"^{re.escape(definition['head'])};"))


SLOTS: list[tuple[str, Operator, str]] = [
    ("unlisted-source", unlisted_source, "samples"),
    ("inline", substitution(r"^(?<!>\n)(?P<site>inline )[\w:<>]+ \w+\(.*\) {"), "gmock"),
    ("static-member", static_member, "samples"),
    ("project-library", project_library, "gtest"),
    ("language-linkage", language_linkage, "samples"),
    ("unity-source", unity_source, "gmock"),
    ("extracted-source", extracted_source, "samples"),
    ("system-library", system_library, "samples"),
    ("static-member", substitution(r"^(?P<site>[\w:]+ \w+::\w+_;\n)"), "gtest"),
    ("definition-in-header", definition_in_header, "samples"),
    ("instantiation", instantiation, "samples"),
]
