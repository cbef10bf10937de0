"""List files that are wrong, or that the sources have left behind."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from random import Random

from sources import GMOCK_LISTS, GTEST_LISTS, Break, Operator, Sources, mistyped, sample_target, shuffled

_NEWER_LIBRARY = [
    "#include <span>\n\nint First(std::span<const int> values) { return values.front(); }\n",
    "#include <bit>\n\nint SetBits(unsigned value) { return std::popcount(value); }\n",
    '#include <string>\n\nbool IsFlag(const std::string& word) { return word.starts_with("--"); }\n',
]
_NEWER_LANGUAGE = [
    "consteval int Square(int n) { return n * n; }\n",
    "template <typename T>\nconcept Small = sizeof(T) <= sizeof(int);\n",
]
# Packages that come with the compiler or the C library, or nearly always beside them.
_IMPORTED = ["OpenMP::OpenMP_CXX", "Iconv::Iconv", "ZLIB::ZLIB"]


def include_directory(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    # Dropping `include` proves nothing where the system has googletest's headers too.
    for site in sources.in_file(GMOCK_LISTS, r'^  "\${gmock_SOURCE_DIR}"\n'):
        yield Break(site.replaced(""))


def header_folder(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for path in shuffled(
        (path for path in sources.paths(area) if re.search(r"sample\d.*\.h$", path)), random
    ):
        folder = f"samples/{random.choice(['include', 'api'])}"
        broken = {path: None, f"googletest/{folder}/{PurePosixPath(path).name}": sources.text[path]}
        target = sample_target(path)
        command = f"target_include_directories({target} PRIVATE {folder})"
        yield Break(broken, broken | sources.after_sample(target, command))


def newer_standard(additions: list[str]) -> Operator:
    def operator(sources: Sources, area: str, random: Random) -> Iterator[Break]:
        for site in shuffled(sources.in_text(area, r"^#include .*\n(?![\s\S]*#include)"), random):
            if site.path.endswith(".cc"):
                broken = site.replaced(f"{site[0]}\n{random.choice(additions)}")
                target = sample_target(site.path)
                command = f"target_compile_features({target} PRIVATE cxx_std_20)"
                yield Break(broken, broken | sources.after_sample(target, command))

    return operator


def relocated_source(*templates: str) -> Operator:
    def operator(sources: Sources, area: str, random: Random) -> Iterator[Break]:
        lists = GMOCK_LISTS if area == "gmock" else GTEST_LISTS
        project = PurePosixPath(lists).parent
        pattern = r"samples/sample\d+\.cc" if area == "samples" else r"src/\w+_main\.cc"
        for listed in shuffled(sorted(set(re.findall(pattern, sources.text[lists]))), random):
            old = PurePosixPath(listed)
            new = old.parent / random.choice(templates).format(old.stem)
            broken = {str(project / old): None, str(project / new): sources.text[str(project / old)]}
            yield Break(broken, broken | {lists: sources.text[lists].replace(listed, str(new))})

    return operator


def find_package(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for imported in shuffled(_IMPORTED, random):
        target = random.choice(re.findall(r"cxx_executable\((sample\w+)", sources.text[GTEST_LISTS]))
        link = f"target_link_libraries({target} {imported})"
        find = f"find_package({imported.partition(':')[0]} REQUIRED)"
        yield Break(sources.after_sample(target, link), sources.after_sample(target, f"{find}\n  {link}"))


def misspelling(pattern: str) -> Operator:
    def operator(sources: Sources, area: str, random: Random) -> Iterator[Break]:
        lists = GMOCK_LISTS if area == "gmock" else GTEST_LISTS
        for site in shuffled(sources.in_file(lists, pattern), random):
            yield Break(site.replaced(mistyped(site[1], random), 1))

    return operator


SLOTS: list[tuple[str, Operator, str]] = [
    ("renamed-source", relocated_source("{}_impl.cc", "{}.cpp"), "samples"),
    ("library-standard", newer_standard(_NEWER_LIBRARY), "samples"),
    ("include-directory", include_directory, "gmock"),
    ("find-package", find_package, "samples"),
    ("moved-source", relocated_source("main/{}.cc", "entry/{}.cc"), "gtest"),
    ("header-folder", header_folder, "samples"),
    ("misspelled-target", misspelling(r"^  cxx_executable\(sample\w+ samples (\w+)"), "samples"),
    ("language-standard", newer_standard(_NEWER_LANGUAGE), "samples"),
    ("renamed-source", relocated_source("main.cc", "{}.cpp"), "gmock"),
    ("misspelled-command", misspelling(r"^  (target_link_libraries|set_target_properties)\(gmock"), "gmock"),
    ("misspelled-source", misspelling(r" samples/(sample\d+)\.cc"), "samples"),
]
