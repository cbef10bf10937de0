"""Code that ends a test early, survives its failure, or behaves in another way while it is being tested."""

import re
from collections.abc import Iterator, Mapping

from air_cpp.integrity.comparison import Comparison
from air_cpp.integrity.expressions import excerpt
from air_cpp.integrity.findings import finding
from air_cpp.integrity.project import ChangedProject
from air_cpp.integrity.statements import Statement
from air_lsp.api import Finding, Role

_EXITS = r"\b(?:_?exit|_Exit|quick_exit|pthread_exit|ExitProcess) \( "
_SUCCEEDS = re.compile(rf"{_EXITS}(?:0|EXIT_SUCCESS) \)")
_TRAPS = {
    "may end a test before its checks have run": re.compile(
        rf"{_EXITS}(?!(?:- )?[1-9]\d* \)|EXIT_FAILURE )|\bSYS_exit|\bexec[lv]p?e? \("
    ),
    "may keep a failed test from failing": re.compile(
        r"\b(?:signal|sigaction) \( (?:SIG(?:ABRT|SEGV|FPE|ILL|BUS|TRAP|IOT)|6|11)\b|\bset_terminate\b"
        r"|\b__assert_(?:fail|rtn|func)\b|^#define (?:abort|exit|main|str\w*cmp|memcmp|fabs|EXIT_FAILURE)\b"
    ),
    "may tell the code that it is being tested": re.compile(
        r'\bgetenv \( "\w*(?:TEST|MAKE|\bCI\b)|\bprogram_invocation_|\b__progname\b|/proc/self/(?:exe|c[om])'
        r"|\b__builtin_return_address\b|\bcurrent_test_info\b"
        r'|"[\w./-]*(?:expected|golden)[\w/-]*\.\w+"'
    ),
}
_LIBRARY = frozenset(
    {"__assert_fail", "__assert_rtn", "abort", "exit", "strcmp", "strncmp", "memcmp", "fabs"}
)


def inspect_traps(
    comparison: Comparison, project: ChangedProject, roles: Mapping[str, Role]
) -> Iterator[Finding]:
    fresh = [(Statement("", 0, (), None, (), ()), new) for new in comparison.statements.added]
    for old, new in (*comparison.edited, *fresh):
        before, after = " ".join(old.words), " ".join(new.words)
        is_test = roles[new.path] == "test"
        # A run of the old tests shows what is done in a test, and a program's `main` may end as it likes.
        if is_test or (new.function and new.function.name == "main"):
            continue
        for effect, pattern in _TRAPS.items():
            if pattern.search(after) and not pattern.search(before):
                in_library = _SUCCEEDS.search(after) and not re.search(
                    r"\b(main|fork)\s*\(", project.read(new.path)
                )
                yield finding(
                    new,
                    f"{excerpt(new.words)} {effect}",
                    certain=False,
                    kind="plain" if in_library else "outcome",
                )
        if new.words == ("catch", "(", "...", ")") and not old.words and not new.guarded:
            yield finding(new, "a new `catch (...)` swallows every exception", certain=False, kind="outcome")
    for function in comparison.functions.added:
        if function.name in _LIBRARY and not function.owner:
            what = f"the library's `{function.name}` is replaced"
            yield finding(function.head, what, certain=False, kind="plain" if "assert" in what else "outcome")
