"""In the sources here, `«broken¦repaired»` marks each place that the repair must change, and how."""

import re

import pytest

from support.projects import commit, sh, write
from support.repairs import fix, lists

BOTH = pytest.mark.parametrize("compiler", ["gcc", "clang"])
_MARK = re.compile(r"«([^¦]*)¦([^»]*)»")


def check(root, files, compiler="gcc", *, committed=None, status="fixed", languages="CXX"):
    units = " ".join(name for name in files if name.endswith((".cpp", ".c")))
    write(root, {"CMakeLists.txt": lists(f"add_executable(app {units})", languages=languages)})
    broken, repaired = (
        {name: _MARK.sub(side, text) for name, text in files.items()} for side in (r"\1", r"\2")
    )
    if committed:
        commit(write(root, broken | committed))
    result = fix(write(root, broken), compiler)
    assert result["status"] == status, result["attempts"]
    if diff := (result["choices"][0] if status == "choices" else result)["diff"]:
        sh("git", "apply", "fix.patch", cwd=write(root, {"fix.patch": diff}))
    expected = write(root / "expected", repaired)
    for name in files:
        assert (root / name).read_bytes().decode() == (expected / name).read_bytes().decode()


@BOTH
def test_punctuation(tmp_path, compiler):
    files = {
        "track.h": "\ufeff#pragma once\r\nstruct Track {\r\n    int seconds;\r\n}«¦;»\r\n",
        "header.cpp": '#include "track.h"\n\nTrack first() { return {}; }\n',
        "main.cpp": """
            struct Pair {
                int a«¦;»
                int b;
            };
            int main() {
                int total = 1«¦;»
                total += 2«¦;»
                return total;
            }
            """,
        "commas.cpp": """
            enum Colour {
                red«¦,»
                green
            };
            struct Point {
                Point() : x(1)«¦,» y(2) {}
                int x, y;
            };
            """,
        "colons.cpp": "namespace shop { int price = 1; }\nint cost() { return shop«:¦::»price; }\n",
        "open.cpp": "int twice(int n) { return 2 * n; }\nint four() { return twice(twice(1)«¦)»; }\n",
        "extra.cpp": "int twice(int);\nint two() {\n    return twice(1)«)¦»;\n}\n",
        "unclosed.cpp": """
            int clamp(int value) {
                if (value < 0) {
                    value = 0;«¦
                }»
                return value;
            }
            int after() { return 1; }
            """,
        "unopened.cpp": """
            int sign(int value) {
                if (value < 0)«¦ {»
                    return -1;
                }
                return 1;
            }
            """,
    }
    check(tmp_path, files, compiler)


@BOTH
def test_definitions_follow_declarations(tmp_path, compiler):
    files = {
        "main.cpp": """
            struct Box {
                struct Side {};
                int area() const;
                void clear() noexcept;
                Side side();
                void grow(const int& by);
                void scale(int by = 1);
                static int count();
                int depth()«¦ const»;
            };
            int Box::area()«¦ const» { return 1; }
            void Box::clear()«¦ noexcept» {}
            «long¦Box::Side» Box::side() { return Side(); }
            void Box::grow(«int¦const int&» amount) {}
            void Box::scale(int by« = 1¦») {}
            «static ¦»int Box::count() { return 0; }
            int Box::depth() const { return 2; }
            int main() {}
            """,
        "undeclared.cpp": """
            struct Jar {
                void fill();«¦
                int level(int unit) const;»
                void drain();
            };
            void Jar::fill() { level(1); }
            int Jar::level(int unit) const { return unit; }
            void Jar::drain() {}
            """,
        "shapes.cpp": """
            struct Shape {
                virtual int corners() const;
                virtual void draw() const = 0;
            };
            struct Square : Shape {
                int corners()«¦ const» override;
                void draw()«¦ const» {}
            };
            int Shape::corners() const { return 0; }
            int Square::corners()«¦ const» { return 4; }
            Square square;
            """,
    }
    check(tmp_path, files, compiler)


def test_declaration_follows_a_definition_that_the_user_changed(tmp_path):
    files = {
        "box.h": "struct Box {\n    «int¦long» area();\n};\n",
        "main.cpp": '#include "box.h"\nlong Box::area() { return 1; }\nint main() {}\n',
    }
    check(tmp_path, files, committed={"main.cpp": files["main.cpp"].replace("long", "int")})


def test_a_new_parameter_left_unused_is_a_choice(tmp_path):
    source = """
        struct Box { int area(int scale); };
        int Box::area(«¦int scale») { return 1; }
        int main() {}
        """
    check(tmp_path, {"main.cpp": source}, status="choices")


@BOTH
def test_constness_order_and_moves(tmp_path, compiler):
    files = {
        "main.cpp": """
            struct Mutex { void lock() {} };
            struct Held { explicit Held(Mutex&) {} };
            struct Gauge {
                int mean() const;
                bool empty()«¦ const»;
                «¦mutable »Mutex guard;
                int count;
            };
            int Gauge::mean() const {
                Held held(guard);
                return empty() ? 0 : 1;
            }
            bool Gauge::empty()«¦ const» { return count == 0; }
            int main() {
                int next = 0;
                auto take = [next]()«¦ mutable» { return ++next; };
                return take();
            }
            """,
        "order.cpp": """
            «¦static int helper(int value);

            »// The entry point.
            int run() { return helper(1); }

            static int helper(int value) { return value; }
            """,
        "moves.cpp": """
            #include <utility>
            struct Handle { Handle() {} Handle(Handle&&) {} int* operator->() const; };
            static void keep(Handle) {}
            void pass(Handle handle, Handle (&all)[2]) {
                for («auto¦const auto&» each : all) {}
                keep(«handle¦std::move(handle)»);
            }
            """,
        "member.cpp": """
            struct Counter { void bump(); int value; };
            void «¦Counter::»bump() { value += 1; }
            """,
    }
    check(tmp_path, files, compiler)


def test_a_value_that_is_used_again_is_not_moved(tmp_path):
    source = """
        #include <utility>
        struct Handle { Handle() {} Handle(Handle&&) {} int id; };
        static void keep(Handle) {}
        int main() {
            Handle handle;
            keep(handle);
            return handle.id;
        }
        """
    check(tmp_path, {"main.cpp": source}, status="unfixed")


def test_mismatches_that_only_the_linker_sees(tmp_path):
    files = {
        "tariff.h": "struct Tariff { virtual int cost(int units) const; };\nint tax(const int& net);\n",
        "tariff.cpp": """
            #include "tariff.h"
            int «¦Tariff::»cost(int units)«¦ const» { return units; }
            int tax(«¦const »int& net) { return net; }
            """,
        "main.cpp": '#include "tariff.h"\nint main() { Tariff tariff; return tax(tariff.cost(0)); }\n',
    }
    check(tmp_path, files)


@BOTH
def test_guard_in_the_style_of_its_neighbours(tmp_path, compiler):
    files = {
        "line.h": '#ifndef GEO_LINE_H_\n#define GEO_LINE_H_\n#include "point.h"\n#endif\n',
        "point.h": """
            // A licence.

            «¦#ifndef GEO_POINT_H_
            #define GEO_POINT_H_

            »struct Point {};«¦

            #endif  // GEO_POINT_H_»
            """,
        "main.cpp": '#include "line.h"\n#include "point.h"\nint main() {}\n',
    }
    check(tmp_path, files, compiler)


def test_a_lost_line_with_a_brace_where_indentation_misleads(tmp_path):
    source = "int one(int n)\n{\n\tif (n) {\n    return 0;\n\t}\n\treturn 1;\n«¦}\n»\n"
    source += "int main() { return one(1); }\n"
    check(tmp_path, {"main.cpp": source}, committed={"main.cpp": _MARK.sub(r"\2", source)})


@BOTH
def test_c(tmp_path, compiler):
    files = {
        "main.c": """
            «¦static double half(int value);

            »int main(void) { return half(0); }
            static double half(int value) { return value / 2.0; }
            """,
        "size.c": "int size(const char *text);\nint size(«¦const »char *text) { return *text; }\n",
    }
    check(tmp_path, files, compiler, languages="C")


@BOTH
def test_what_cxx17_removed(tmp_path, compiler):
    source = """
        #pragma GCC diagnostic error "-Wregister"
        struct Port {
            ~Port() «throw(int)¦noexcept(false)» {}
            int read()« throw(int, char)¦»;
        };
        int Port::read()« throw(int, char)¦» {
            «register ¦»int count = 0;
            return count;
        }
        int main() { return Port().read(); }
        """
    check(tmp_path, {"main.cpp": source}, compiler)
