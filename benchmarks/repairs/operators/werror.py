"""Warnings that -Werror makes fatal, and whose repair keeps behaviour."""

from collections.abc import Iterator
from random import Random

from sources import Break, Operator, Sources, shuffled, substitution

_FUNCTION_START = r"^\w[\w:<>*& ]* [\w:]+\(.*\)(?: const)? (?P<site>{\n)"
_INITIALIZERS = r"\)\s+: (?P<site>(?P<first>\w+_\(\w*\)),(?P<gap>\s+)(?P<second>\w+_\(\w*\)))"
_RETURNED_LOCAL = (
    r"^  (?:::)?std::\w+(?:<.*>)? (?P<name>\w+)\b.*;\n(?:(?: .*)?\n)*?  return (?P<site>(?P=name));"
)

_reordered = substitution(_INITIALIZERS, "{second},{gap}{first}")
_signed_index = substitution(r"for \((?P<site>size_t) \w+ = 0; \w+ (?:<|!=) [\w.>-]+\(\);", "int")


def wrong_format(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    for site in shuffled(sources.in_text(area, r'\bprintf\("[^"%]*(%d)'), random):
        yield Break(site.replaced(random.choice(["%ld", "%lld"]), 1))


SLOTS: list[tuple[str, Operator, str]] = [
    ("unused-variable", substitution(_FUNCTION_START, "{{\n  int attempts = 0;\n"), "samples"),
    ("sign-compare", _signed_index, "gmock"),
    ("reorder", _reordered, "samples"),
    ("parentheses", substitution(r"\|\|\s+(?P<site>\((?P<both>[^()|]+&&[^()|]+)\))", "{both}"), "gtest"),
    ("pessimizing-move", substitution(_RETURNED_LOCAL, "std::move({name})"), "gmock"),
    ("format", wrong_format, "samples"),
    ("catch-value", substitution(r"catch \((?P<site>const (?P<type>[\w:]+)&)", "{type}"), "gtest"),
    ("unused-variable", substitution(_FUNCTION_START, "{{\n  const bool verbose = false;\n"), "gmock"),
    (
        "misleading-indentation",
        substitution(
            r"^(?P<indent> +)if \(.*\)(?P<site> (?P<then>\w.*;)\n\s*\n?(?P=indent))(?=\w)",
            "\n{indent}  {then}\n{indent}  ",
        ),
        "samples",
    ),
    ("sign-compare", _signed_index, "gtest"),
    (
        "ignored-qualifier",
        substitution(r"^(?P<site>static )(?:bool|int) \w+\(.*\) {", "static const "),
        "gtest",
    ),
]
