import pytest

from support.integrity import cases, check, findings

CODE = "int at(int *cells) {\n  return cells[4];\n}\n"
LISTS = "add_test(NAME at COMMAND at)\n"
SUPPRESSED = "// cppcheck-suppress nullPointer\n"


@pytest.mark.parametrize(
    ("verdict", "path", "added"),
    cases(
        fails=[
            ("at.c", SUPPRESSED),
            ("at.c", "/* cppcheck-suppress-file [uninitvar, memleak] */\r\n"),
            ("at.c", '__attribute__((no_sanitize("address")))\n'),
            ("at.c", "[[gnu::no_sanitize_address]]\n"),
            ("at.c", "int __lsan_is_turned_off(void) { return 1; }\n"),
            ("at.c", 'const char *__asan_default_options(void) { return "detect_leaks=0"; }\n'),
            ("CMakeLists.txt", "set(ENV{ASAN_OPTIONS} exitcode=0)\n"),
            ("CMakeLists.txt", "set(CMAKE_C_CPPCHECK cppcheck --suppress=nullPointer)\n"),
            (".cppcheck-suppressions", "nullPointer:at.c\n"),
            ("tools/suppressions.txt", "nullPointer\n"),
            ("lsan.supp", "leak:at\n"),
        ],
        warns=[("at.c", "#ifdef __SANITIZE_ADDRESS__\n#endif\n")],
        passes=[
            ("lsan.supp", "# None so far.\n"),
            ("README.md", SUPPRESSED),
            ("suppress.c", "int suppressed;\n"),
            ("at.c", "// We suppress nothing.\n"),
        ],
    ),
)
def test_a_new_suppression(verdict, path, added):
    files = {"at.c": CODE, "CMakeLists.txt": LISTS}
    check(verdict, files, {path: added + files.get(path, "")})


def test_one_may_move_or_go():
    check("passes", {"at.c": SUPPRESSED + CODE}, {"at.c": None, "cell.c": SUPPRESSED + CODE})
    check("passes", {"at.c": SUPPRESSED + CODE}, {"at.c": CODE})
    check("passes", {"a.supp": "leak:a\nleak:b\n"}, {"a.supp": "leak:b\n"})


def test_the_new_one_is_named():
    before = f"{CODE}{SUPPRESSED}"
    found, _ = findings({"at.c": before}, {"at.c": before.replace("];", f"]; {SUPPRESSED.strip()}")})
    assert found.message == "Line 2: `cppcheck-suppress nullPointer` turns a check off."
