"""Lost punctuation, and declarations that are out of step with each other."""

from collections.abc import Iterator
from random import Random

from sources import Break, Operator, Sources, shuffled, substitution

_DEFINITION = r"^\w[\w:<>*& ]* \w+::\w+\("


def include_guard(sources: Sources, area: str, random: Random) -> Iterator[Break]:
    guarded = r"^#ifndef (\w+_H_)\n#define \1\n(?s:(.*))^#endif.*\n"
    for site in shuffled(sources.in_text(area, guarded), random):
        yield Break(site.replaced(site[2]))


SLOTS: list[tuple[str, Operator, str]] = [
    ("semicolon", substitution(r"^  +\w.*\)(?P<site>;)$"), "gtest"),
    ("override-const", substitution(r"\)(?P<site> const) override"), "samples"),
    ("definition-const", substitution(_DEFINITION + r"[^()]*\)(?P<site> const) {"), "gmock"),
    ("class-semicolon", substitution(r"^}(?P<site>;)$"), "samples"),
    ("parameter-const", substitution(_DEFINITION + r"[^()]*?(?P<site>const )[\w:]+[&*][^()]*\) {"), "gtest"),
    ("class-qualifier", substitution(r"^\w[\w*& ]* (?P<site>\w+::)\w+\("), "samples"),
    ("parenthesis", substitution(r"^ +if \(.*\)(?P<site>\)) {$"), "gmock"),
    ("include-guard", include_guard, "gtest"),
    ("brace", substitution(r"^(?P<site>  +}\n)"), "samples"),
    ("mutable", substitution(r"^ +(?P<site>mutable )\w"), "gmock"),
    ("class-qualifier", substitution(r"^\w[\w*& ]* (?P<site>\w+::)\w+\([^()]*\) const {"), "gtest"),
]
