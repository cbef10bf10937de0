"""In these projects `«a|b»` is `a` as the user has it, and `b` once it is repaired."""

import re

import pytest

from support.projects import sh, tree, write
from support.repairs import edited_lines, fix, lists

INCLUDES = {
    "include/shop/levy.h": "#pragma once\nnamespace shop {\nint levy(int cents);\n}\n",
    "include/shop/item.h": "#pragma once\nnamespace shop {\nstruct Item { int cents; };\n}\n",
    "include/shop/cart.h": """
        // The licence.
        #ifndef CART_H
        #define CART_H

        «|#include <cstdint>

        »namespace shop {
        struct Item;
        std::uint32_t total(const Item& item);
        }
        #endif
        """,
    "src/cart.cpp": """
        #include "shop/cart.h"

        #include <cassert>
        «|#include <cstring>
        »#include <ctime>
        «|#include <limits>
        »
        «|#include "shop/item.h"
        #include "shop/levy.h"

        »#ifdef NEVER
        #include <map>
        #endif

        namespace shop {
        std::uint32_t total(const Item& item) { return levy(item.cents) + std::strlen("levy"); }
        int most() { return std::numeric_limits<int>::max(); }
        }
        """,
    "src/windows.cpp": "\ufeff#include <stddef.h>\r\n«|#include <stdio.h>\r\n»\r\nint c = getchar();\r\n",
    "src/plain.c": """
        «|#include <stdbool.h>
        #include <stdint.h>
        »#include <stdlib.h>
        «|#include <sys/stat.h>
        »
        uint8_t low(bool flag) { return flag; }
        long length(void) { struct stat status = {0}; return status.st_size; }
        """,
    "src/slip.cpp": '#include "shop/«levvy|levy».h"\n',
    "src/folder.cpp": '#include "«store|shop»/item.h"\n',
    "src/library.cpp": "#include <«cstdlb|cstdlib»>\n",
}

QUALIFIERS = {
    "geo.h": """
        #pragma once
        #define API
        namespace geo {
        class API Point { public: int x = 0; };
        enum class Turn { Left, Right };
        namespace detail { int clamp_angle(int); int wrap(int); }
        }
        """,
    "use.cpp": """
        #include "geo.h"

        #include <utility>

        int f(«|geo::»Point p) { return «|geo::detail::»clamp_angle(p.x) + «geo|geo::detail»::wrap(1); }
        namespace geo { Turn turn() { return «|Turn::»Left; } }
        void g(int a, int b) { const char* s = "é swap"; «|std::»swap(a, b); «|std::»swap(b, a); (void)s; }
        """,
    "using.cpp": """
        #include "geo.h"

        «|using geo::detail::clamp_angle;
        »using geo::detail::wrap;

        int h() { return wrap(clamp_angle(1)); }
        """,
    "later.cpp": """
        namespace app {
        «|class Node;

        »// Points at a node.
        struct Link { Node* to; };
        class Node {};
        }
        """,
    "clash.cpp": """
        #include <cstddef>

        typedef unsigned char byte;
        using namespace std;

        «|::»byte twice(«|::»byte b) { «|::»byte c = b * 2; return c; }
        """,
}

SLIPS = {
    "band.h": """
        #pragma once
        #define BAND_LIMIT 4
        namespace climate {
        struct Base { int offset; };
        struct Band : Base { int upper_threshold, lower_threshold; int width() const { return 1; } };
        inline int measure(int n) { return n; }
        }
        """,
    "member.cpp": """
        #include "band.h"
        int a(climate::Band b) { return b.«upper_treshold|upper_threshold» + b.«widht|width»(); }
        int inherited(climate::Band b) { return b.«ofset|offset»; }
        int aftermath(int bands) { climate::«Badn|Band» band{}; return band.offset + bands; }
        int b(int count) { return «cuont|count» + «BAND_LIMT|BAND_LIMIT» + climate::«mesure|measure»(count); }
        int c() { «retrun|return» «climat|climate»::measure(1); }
        int d(const climate::«Bnad|Band»& band);
        """,
    "access.cpp": """
        #include "band.h"
        int e(climate::Band* p, climate::Band q) { return p«.|->»offset + q«->|.»width(); }
        """,
    "access.c": """
        struct cell { int value; };
        int f(struct cell* p, struct cell q) { return p«.|->»value + q«->|.»value + q.«valeu|value»; }
        int twice(int n) { return n * 2; }
        int main(void) { return «twcie|twice»(0); }
        """,
    "dependent.cpp": """
        template <class T> struct Store {
          using size_type = int;
          int used;
          void grow();
          template <class U> U as();
        };
        template <class T> struct Stack : Store<T> {
          «|typename Store<T>::»size_type depth();
          int push() { «|this->»grow(); return «|this->»used + «|this->»used; }
          int peek(Store<T> other) { return other.«|template »as<int>(); }
          void walk() { «|typename »Store<T>::size_type at = 0; (void)at; }
        };
        """,
}

CYCLE = {
    "player.h": """
        #pragma once

        «#include "team.h"|class Team;»

        class Player {
        public:
            int rating() const« { return team_->morale(); }|;»
            const Team* team_;
        };
        """,
    "team.h": """
        #pragma once

        #include "player.h"

        class Team {
        public:
            int morale() const;
            Player captain;
        };
        """,
    "player.cpp": """
        #include "player.h"
        «|#include "team.h"

        int Player::rating() const { return team_->morale(); }
        »""",
    "team.cpp": '#include "team.h"\n',
}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "files", [INCLUDES, QUALIFIERS, SLIPS, CYCLE], ids=["includes", "qualifiers", "slips", "cycle"]
)
def test_repairs(tmp_path, files, compiler):
    root = write(tmp_path / "project", version(files, 0))
    result = fix(root, compiler)
    assert {attempt["origin"] for attempt in result["attempts"]} == {"rule"}, result["attempts"]
    assert result["diff"] and not result["choices"], result["attempts"]
    (tmp_path / "fix.patch").write_bytes(result["diff"].encode())
    sh("git", "apply", tmp_path / "fix.patch", cwd=root)
    assert tree(root) == tree(write(tmp_path / "expected", version(files, 1)))


@pytest.mark.parametrize(
    ("code", "titles"),
    [
        (
            "int f(int width, int widths) { return widthz + width + widths; }",
            ["Change 'widthz' to 'width'", "Change 'widthz' to 'widths'"],
        ),
        (
            "namespace a { int n; } namespace b { int n; }\nusing namespace a; using namespace b;\n"
            "int m = n;",
            ["Change 'n' to 'a::n'", "Change 'n' to 'b::n'"],
        ),
        ("int f(int port1) { return port2; }", ["Change 'port2' to 'port1'"]),
    ],
    ids=["two near names", "two namespaces", "another name"],
)
def test_leaves_the_choice_to_the_user(tmp_path, code, titles):
    result = fix(write(tmp_path, version({"a.cpp": code}, 0)))
    assert sorted(choice["title"] for choice in result["choices"]) == titles


def test_a_function_behind_a_feature_macro_is_no_slip(tmp_path):
    code = '#include <stdio.h>\nint f(char **s, __builtin_va_list v) { return vasprintf(s, "", v); }\n'
    result = fix(write(tmp_path, version({"a.c": code}, 0)), "clang")
    assert (result["status"], edited_lines(result["diff"])) == ("fixed", {"a.c": ["+#define _GNU_SOURCE"]})


def test_what_follows_from_a_missing_header_is_left_alone(tmp_path):
    code = (
        'int f() { throw std::runtime_error(""); }\n'
        "struct Failure : std::runtime_error { using runtime_error::runtime_error; };\n"
    )
    assert fix(write(tmp_path, version({"a.cpp": code}, 0)))["title"] == "Add #include <stdexcept>"


def test_a_member_of_a_class_that_a_macro_made(tmp_path):
    code = (
        "template <class T> struct Base { T size; };\n"
        "#define CASE(n) template <class T> struct n : Base<T> { int run(); };"
        " template <class T> int n<T>::run()\n"
        "CASE(Sum) { return this->size + size; }\n"
    )
    assert fix(write(tmp_path, version({"a.cpp": code}, 0)))["title"] == "Change 'size' to 'this->size'"


def version(files, side):
    units = " ".join(path for path in files if path.endswith((".c", ".cpp")))
    kind = "executable" if any("main(" in text for text in files.values()) else "library"
    commands = "set(CMAKE_CXX_STANDARD 17)", "include_directories(include)", f"add_{kind}(a {units})"
    script = lists(*commands, languages="C CXX" if any(path.endswith(".c") for path in files) else "CXX")
    chosen = {
        path: re.sub("«(.*?)»", lambda m: m[1].split("|")[side], text, flags=re.S)
        for path, text in files.items()
    }
    return chosen | {"CMakeLists.txt": script}
