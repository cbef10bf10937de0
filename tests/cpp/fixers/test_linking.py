"""Link errors, repaired by the real `air`. Each project holds several, since a run costs a second."""

import pytest

from air_cpp.fixers.linking.symbols import parse_symbol
from support.projects import write
from support.repairs import edited_lines, fix, lists

MAIN = "int main() { return 0; }\n"
DEFAULTED = "gets a default value, which may not be the one meant"


def check(root, files, expected, compiler="gcc", doubts=()):
    result = fix(write(root, files), compiler)
    assert result["status"] == ("choices" if doubts else "fixed"), result["attempts"]
    (offer,) = result["choices"] or [result]
    assert (edited_lines(offer["diff"]), tuple(offer.get("doubts", ()))) == (expected, doubts)


def linked_with(linker, *commands, languages="CXX"):
    return lists(f"add_link_options(-fuse-ld={linker})", *commands, languages=languages)


@pytest.mark.parametrize(
    ("printed", "names", "parameters"),
    [
        ("cos", ("cos",), None),
        ("dlopen@@GLIBC_2.34", ("dlopen",), None),
        ("a::name[abi:cxx11](int) const", ("a", "name"), ("int",)),
        ("a::Box<a::P<int, int> >::~Box()", ("a", "Box", "~Box"), ()),
        (
            "unsigned int a::twice<int>(int, void (*)(int, int))",
            ("a", "twice"),
            ("int", "void (*)(int, int)"),
        ),
        ("a::operator<<(Out&, a::P const&)", ("a", "operator<<"), ("Out&", "a::P const&")),
        ("a::F::operator()(int)", ("a", "F", "operator()"), ("int",)),
        ("vtable for a::Shape", ("a", "Shape"), None),
    ],
)
def test_symbols(printed, names, parameters):
    symbol = parse_symbol(printed)
    assert (symbol.names, symbol.parameters) == (names, parameters)


def test_sources_join_their_lists(tmp_path):
    files = {
        "CMakeLists.txt": lists(
            "set(SOURCES\n  ${PROJECT_SOURCE_DIR}/core/a.cpp\n  ${PROJECT_SOURCE_DIR}/core/c.cpp # Last.\n)",
            "add_library(core ${SOURCES})",
            "function(make_library name)\n  add_library(${name} ${ARGN})\nendfunction()",
            'make_library(io "io/read.cpp")',
            "add_library(unity all/all.cpp)",
            "add_executable(app main.cpp)",
            "target_link_libraries(app PRIVATE core io unity)",
        ),
        "core/a.cpp": "",
        "core/b.cpp": "namespace core { int b() { return 0; } }\n",
        "core/c.cpp": "",
        "io/read.cpp": "",
        "io/file.h": "struct File { virtual ~File(); };\n",
        "io/file.cpp": '#include "file.h"\nFile::~File() {}\n',
        "all/all.cpp": '#include "x.cpp"\n#include "z.cpp"\n',
        "all/x.cpp": "",
        "all/y.cpp": "int y = 0;\n",
        "all/z.cpp": "",
        "main.cpp": '#include "io/file.h"\nnamespace core { int b(); }\nextern int y;\n'
        "int main() { File file; return core::b() + y; }\n",
    }
    script = [
        "+  ${PROJECT_SOURCE_DIR}/core/b.cpp",
        '-make_library(io "io/read.cpp")',
        '+make_library(io "io/read.cpp" "io/file.cpp")',
    ]
    check(tmp_path, files, {"CMakeLists.txt": script, "all/all.cpp": ['+#include "y.cpp"']})


def test_two_sources_that_define_the_symbol_are_a_choice(tmp_path):
    files = {
        "CMakeLists.txt": lists("add_executable(app main.c)", languages="C"),
        "fast.c": "int speed(void) { return 2; }\n",
        "slow.c": "int speed(void) { return 1; }\n",
        "main.c": "int speed(void);\nint main(void) { return speed(); }\n",
    }
    result = fix(write(tmp_path, files))
    titles = [choice["title"] for choice in result["choices"]]
    assert (result["status"], titles) == ("choices", ["Add fast.c to app", "Add slow.c to app"])


@pytest.mark.parametrize(("compiler", "linker"), [("gcc", "bfd"), ("clang", "lld")])
def test_libraries_are_linked_by_their_users(tmp_path, compiler, linker):
    files = {
        "CMakeLists.txt": linked_with(
            linker,
            "add_library(money money.c)",
            "add_library(tax tax.c)",
            "add_library(bill bill.c)",
            "add_library(shape shape.c)",
            "add_executable(app main.c)",
            "target_link_libraries(app bill shape)",
            languages="C",
        ),
        "money.h": "int cents(void);\n",
        "money.c": "int cents(void) { return 0; }\n",
        "tax.c": "int tax(void) { return 0; }\n",
        "bill.h": '#include "money.h"\nint bill(void);\n',
        "bill.c": '#include "bill.h"\nint bill(void) { return cents(); }\n',
        "shape.c": "double cos(double);\ndouble side(double x) { return cos(x); }\n",
        "main.c": '#include "bill.h"\nint tax(void);\ndouble side(double);\n'
        "int main(void) { return bill() + tax() + (int)side(1); }\n",
    }
    script = [
        "+target_link_libraries(bill PUBLIC money)",
        "+target_link_libraries(shape PRIVATE m)",
        "-target_link_libraries(app bill shape)",
        "+target_link_libraries(app bill shape tax)",
    ]
    check(tmp_path, files, {"CMakeLists.txt": script}, compiler)


def test_language_linkage(tmp_path):
    files = {
        "CMakeLists.txt": lists("add_executable(app main.cpp sum.c hook.cpp)", languages="C CXX"),
        "sum.h": "#ifndef SUM_H\n#define SUM_H\n\n/* Adds. */\nint sum(int a);\nint zero(void);\n\n#endif\n",
        "sum.c": '#include "sum.h"\nint hook(void);\nint sum(int a) { return a; }\n'
        "int zero(void) { return hook(); }\n",
        "hook.cpp": "int hook() { return 0; }\n",
        "main.cpp": '#include "sum.h"\nint main() { return sum(0) + zero(); }\n',
    }
    guard = [
        "+#ifdef __cplusplus",
        '+extern "C" {',
        "+#endif",
        "+",
        "+",
        "+#ifdef __cplusplus",
        "+}",
        "+#endif",
    ]
    hook = ["-int hook() { return 0; }", '+extern "C" int hook() { return 0; }']
    check(tmp_path, files, {"sum.h": guard, "hook.cpp": hook})


def test_multiple_definitions_before_inline_variables(tmp_path):
    files = {
        "CMakeLists.txt": linked_with(
            "gold", "set(CMAKE_CXX_STANDARD 14)", "add_executable(app main.cpp log.cpp part.cpp)"
        ),
        "log.h": "namespace app {\nint level = 2;\n[[gnu::cold]] int twice(int x) { return 2 * x; }\n}\n",
        "log.cpp": '#include "log.h"\n\nnamespace app {\n\nint other;\n}\nint helper() { return 1; }\n',
        "part.h": "int part();\n",
        "part.cpp": '#include "part.h"\nint part() { return 0; }\n',
        "main.cpp": '#include "log.h"\n#include "part.cpp"\nint helper() { return 0; }\n'
        "int main() { return part() + helper(); }\n",
    }
    expected = {
        "log.h": [
            "-int level = 2;",
            "-[[gnu::cold]] int twice(int x) { return 2 * x; }",
            "+extern int level;",
            "+[[gnu::cold]] inline int twice(int x) { return 2 * x; }",
        ],
        "log.cpp": [
            "+int level = 2;",
            "+",
            "-int helper() { return 1; }",
            "+static int helper() { return 1; }",
        ],
        "main.cpp": [
            '-#include "part.cpp"',
            "-int helper() { return 0; }",
            '+#include "part.h"',
            "+static int helper() { return 0; }",
        ],
    }
    check(tmp_path, files, expected)


def test_multiple_definitions_in_each_language(tmp_path):
    files = {
        "CMakeLists.txt": lists("add_executable(app main.cpp a.cpp b.c c.c)", languages="C CXX"),
        "a.h": "int level = 2;\r\n",
        "a.cpp": '#include "a.h"\n',
        "b.h": "int count;\nint one(void) { return 1; }\n",
        "b.c": '#include "b.h"\nint count = 3;\n',
        "c.c": '#include "b.h"\n',
        "main.cpp": f'#include "a.h"\n{MAIN}',
    }
    expected = {
        "a.h": ["-int level = 2;\r", "+inline int level = 2;\r"],
        "b.h": [
            "-int count;",
            "-int one(void) { return 1; }",
            "+extern int count;",
            "+static inline int one(void) { return 1; }",
        ],
    }
    check(tmp_path, files, expected, "clang")


@pytest.mark.parametrize(("compiler", "linker"), [("gcc", "bfd"), ("clang", "lld")])
def test_missing_and_hidden_definitions(tmp_path, compiler, linker):
    files = {
        "CMakeLists.txt": linked_with(linker, "add_executable(app main.cpp pool.cpp box.cpp)"),
        "pool.h": """
            namespace app {
            struct Pool { static int live; int size(); };
            int stray(int);
            template <class T> struct Box { T get(); };
            template <class T> T twice(const T&);
            }
            """,
        "pool.cpp": """
            #include "pool.h"
            namespace app {

            int Pool::size() { return 0; }
            }
            int stray(int x) { return x; }
            static int local() { return 0; }
            const int limit = 0;
            """,
        "box.cpp": """
            #include "pool.h"
            namespace app {
            template <class T> T twice(const T& x) { return x + x; }

            template <class T> T Box<T>::get() { return T(); }
            template struct Box<int>;
            }
            """,
        "main.cpp": """
            #include "pool.h"
            using namespace app;
            int local();
            extern const int limit;
            int main() { return Pool::live + stray(0) + local() + limit + Box<long>().get() + twice(0); }
            """,
    }
    expected = {
        "box.cpp": ["+template int twice<int>(const int&);", "+", "+template struct Box<long>;"],
        "pool.cpp": [
            "+int Pool::live = 0;",
            "+",
            "-int stray(int x) { return x; }",
            "-static int local() { return 0; }",
            "-const int limit = 0;",
            "+int app::stray(int x) { return x; }",
            "+int local() { return 0; }",
            "+extern const int limit = 0;",
        ],
    }
    check(tmp_path, files, expected, compiler, (f"Pool::live {DEFAULTED}",))


def test_definitions_behind_macros_and_unnamed_namespaces(tmp_path):
    files = {
        "CMakeLists.txt": lists("add_executable(app main.cpp job.cpp sum.c)", languages="C CXX"),
        "job.h": "#define JOB_API\nclass JOB_API Job {\npublic:\n  static bool busy;\n};\nint run();\n",
        "job.cpp": '#include "job.h"\n\nnamespace {\nint run() { return 0; }\n} // namespace\n',
        "sum.c": "inline int one(void) { return 1; }\nint sum(void) { return one(); }\n",
        "main.cpp": '#include "job.h"\nint main() { return run() + Job::busy; }\n',
    }
    expected = {
        "job.cpp": ["-namespace {", "+bool Job::busy = false;", "+", "-} // namespace"],
        "sum.c": ["-inline int one(void) { return 1; }", "+static inline int one(void) { return 1; }"],
    }
    check(tmp_path, files, expected, doubts=(f"Job::busy {DEFAULTED}",))


def test_a_misspelt_library_and_a_language_left_off(tmp_path):
    files = {
        "CMakeLists.txt": lists(
            "add_library(geometry area.cpp)",
            "add_executable(app main.cpp sum.c)",
            "target_link_libraries(app PRIVATE geomtry)",
        ),
        "area.cpp": "",
        "sum.c": "int sum(void) { return 0; }\n",
        "main.cpp": 'extern "C" int sum();\nint main() { return sum(); }\n',
    }
    script = [
        "-project(sample CXX)",
        "+project(sample C CXX)",
        "-target_link_libraries(app PRIVATE geomtry)",
        "+target_link_libraries(app PRIVATE geometry)",
    ]
    check(tmp_path, files, {"CMakeLists.txt": script})


def test_a_function_that_is_defined_nowhere_is_left_alone(tmp_path):
    files = {
        "CMakeLists.txt": lists("add_executable(app main.cpp)"),
        "spare.cpp": "namespace other { int absent() { return 0; } }\n",
        "main.cpp": "int absent();\nint main() { return absent(); }\n",
    }
    result = fix(write(tmp_path, files))
    assert (result["status"], result["attempts"]) == ("unfixed", [])


def test_one_public_link_serves_a_library_and_its_users(tmp_path):
    targets = "add_library(core core.c)", "add_library(shell shell.c)", "add_executable(app app.c)"
    files = {
        "CMakeLists.txt": lists(*targets, "target_link_libraries(app PRIVATE shell)", languages="C"),
        "core.c": "int one(void) { return 1; }\nint two(void) { return 2; }\n",
        "shell.c": "int one(void);\nint shell(void) { return one(); }\n",
        "app.c": "int two(void), shell(void);\nint main(void) { return two() - shell(); }\n",
    }
    result = fix(write(tmp_path, files))
    assert edited_lines(result["diff"]) == {"CMakeLists.txt": ["+target_link_libraries(shell PUBLIC core)"]}
