"""In the sources here, `«broken¦repaired»` marks each place that the repair must change, and how."""

import re

import pytest

from support.projects import sh, write
from support.repairs import fix, lists

BOTH = pytest.mark.parametrize("compiler", ["gcc", "clang"])
_MARK = re.compile(r"«([^¦]*)¦([^»]*)»")


def check(root, name, source, compiler="gcc", *, flags="", repairs=1):
    options = f"add_compile_options(-Wall -Wextra -Werror {flags})"
    script = lists(options, f"add_library(sample {name})", languages="C" if name.endswith(".c") else "CXX")
    write(root, {"CMakeLists.txt": script, name: _MARK.sub(r"\1", source)})
    result = fix(root, compiler)
    offered = result["choices"] or [result]
    assert result["status"] in ("fixed", "choices"), result["attempts"]
    assert len(offered) == repairs
    write(root, {"fix.patch": offered[0]["diff"]})
    sh("git", "apply", "fix.patch", cwd=root)
    write(root, {"expected": _MARK.sub(r"\2", source)})
    assert (root / name).read_text() == (root / "expected").read_text()
    return result["status"]


@BOTH
def test_unused_things(tmp_path, compiler):
    source = """
        int next(), skip();
        void advance() {
            «const int id = ¦»next();
        }
        int run(int «spare¦/*spare*/», int used) {«
            int idle = 1;
            int written;¦»
            «written = ¦»skip();«
            typedef int Alias;¦»
            int kept = used«, other = 2¦»;
            «¦[[maybe_unused]] »int traced = kept;
        #ifdef TRACE
            trace(traced);
        #endif
            return kept;
        }
        """
    assert check(tmp_path, "unused.cpp", source, compiler) == "fixed"


@BOTH
def test_other_ways_to_write_the_same(tmp_path, compiler):
    source = """
        #include <stdio.h>
        #include <utility>
        struct Base { virtual ~Base(); virtual void draw() const; };
        struct Shape : Base {
            Shape() : «height(1), width(2)¦width(2), height(1)» {}«;¦»
            void draw() const«¦ override»;
            int width;
            int height;
        };
        Shape make() {
            Shape shape;
            return «std::move(shape)¦shape»;
        }
        bool show(int* cells, size_t count, bool a, bool b) {
            for («int¦size_t» i = 0; i < count; ++i) cells[i] = 0;
            for (int i = 0; «i¦static_cast<size_t>(i)» < count; ++i) cells[i] = i - 1;
            printf("«%d¦%zu»", count);
            return «a && b¦(a && b)» || count;
        }
        """
    assert check(tmp_path, "same.cpp", source, compiler, flags="-Wextra-semi -Wsuggest-override") == "fixed"


def test_catch_by_value(tmp_path):
    source = """
        struct Error { virtual ~Error(); };
        void risk();
        void run() {
            try { risk(); } catch («Error¦const Error&» error) {}
        }
        """
    assert check(tmp_path, "catch.cpp", source) == "fixed"


def test_unused_capture_and_function(tmp_path):
    source = """
        «// Once a helper.
        static int idle() { return 1; }

        ¦»int run(int a, int b) {
            auto get = [«a, b¦b»] { return b; };
            return get() + a;
        }
        """
    assert check(tmp_path, "capture.cpp", source, "clang") == "fixed"


def test_c(tmp_path):
    source = """
        int clamp(int value, unsigned limit, int spare) {«¦
            (void)spare;»
            if (value >= «¦(int)»limit) return 1;
            return value < 0;
        }
        """
    assert check(tmp_path, "clamp.c", source) == "fixed"


@pytest.mark.parametrize(
    "body",
    [
        "if (a «=¦==» b) return 1;",
        "if («a & b¦(a & b)» == 0) return 1;",
        "if (a < «size¦static_cast<int>(size)») return 1;",
        "switch (a) { case 1: b++; «¦break; »case 2: return b; }",
    ],
)
def test_a_warning_that_may_be_a_bug_gives_choices(tmp_path, body):
    source = f"int run(int a, int b, unsigned size) {{\n    {body}\n    return a + b + size;\n}}\n"
    check(tmp_path, "doubt.cpp", source, repairs=2)
