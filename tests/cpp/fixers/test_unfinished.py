"""`«a|b|c»` is `a` as it was committed, `b` as the user has it, and `c` once it is repaired."""

import re

import pytest

from support.projects import commit, sh, tree, write
from support.repairs import fix, lists

RENAMES = {
    "meter.h": """
        #pragma once
        #define «LIMIT|CEILING|CEILING» 9
        namespace lab {
        enum class Unit { «Metre|Length|Length», Gram };
        struct «Probe|Sensor|Sensor» { «Probe|Probe|Sensor»(); ~«Probe|Probe|Sensor»(); };
        struct Meter {
          virtual int «read|sample|sample»() const;
          int «size|digits|digits»;
        };
        struct Book { int read() const; int size; };
        int «scale|magnify|magnify»(int by);
        int scales(int by);
        }
        """,
    "meter.cpp": """
        #include "meter.h"
        namespace lab {
        «Probe::Probe|Probe::Probe|Sensor::Sensor»() {}
        «Probe::~Probe|Probe::~Probe|Sensor::~Sensor»() {}
        int Meter::«read|read|sample»() const { return «size|size|digits»; }
        int Book::read() const { return size; }
        int «scale|scale|magnify»(int by) { return by * «LIMIT|LIMIT|CEILING»; }
        }
        """,
    "use.cpp": """
        #include "meter.h"
        struct Quiet : lab::Meter { int «read|read|sample»() const { return 0; } };
        const char* label = "scale read";  // scale
        int use(lab::Meter m, lab::Book b) { return m.«read|read|sample»() + b.read(); }
        int sizes(lab::Meter m, lab::Book b) { return m.«size|size|digits» + b.size; }
        int twice() { return lab::«scale|scale|magnify»(2); }
        namespace lab { template <class Probe> int inspect(Probe* p) { return sizeof(Probe) + !p; } }
        int local(int scale) { return scale; }
        lab::Unit unit = lab::Unit::«Metre|Metre|Length»;
        lab::«Probe|Probe|Sensor» probe;
        int sum(int «n|count|count») { return «n|n|count» + «n|n|count»; }
        """,
    "slip.cpp": "struct Dial { int turn(); };\nint Dial::«turn|trun|turn»() { return 0; }\n",
    "other.cpp": "static int scale(int by) { return by; }\nint other() { return scale(1); }\n",
}

MOVES = {
    "net.h": """
        #pragma once
        namespace «net|wire|wire» {
        int dial();
        }  // namespace «net|wire|wire»
        """,
    "net.cpp": """
        #include "net.h"
        namespace «net|net|wire» {
        int dial() { return 1; }
        }  // namespace «net|net|wire»
        """,
    "text.h": """
        #pragma once
        namespace text {
        int width();
        «int trim();|namespace detail { int trim(); }|namespace detail { int trim(); }»
        }
        """,
    "text.cpp": """
        #include "text.h"
        namespace text {
        int «||detail::»trim() { return 0; }
        int width() { return «||detail::»trim(); }
        }
        """,
    "sum.h": """
        #pragma once
        namespace calc {
        int add();
        «int parse();||»
        }
        «|namespace io { int parse(); }|namespace io { int parse(); }»
        """,
    "sum.cpp": """
        #include "sum.h"
        namespace calc {
        int add() { return «||io::»parse(); }
        «||}  // namespace calc

        namespace io {
        »int parse() { return 0; }«||
        }  // namespace io

        namespace calc {»
        }
        """,
    "«clock.h|time/timer.h|time/timer.h»": "#pragma once\nint ticks();\n",
    "use.cpp": """
        #include "net.h"
        #include "text.h"
        int use() { return «net|net|wire»::dial() + text::«||detail::»trim(); }
        """,
    "tick.cpp": '#include "«clock.h|clock.h|time/timer.h»"\nint tick() { return ticks(); }\n',
}

STRANDED = {
    "bank.h": """
        #pragma once
        struct Account { int «|withdraw|withdraw»(int cents); int balance(); int «|deposit|deposit»(); };
        long «|interest_on|interest_on»(long cents);
        struct Ledger { int opening_balance; int «|enrties|entries»; };
        """,
    "bank.cpp": """
        #include "bank.h"
        int Account::«|take|withdraw»(int amount) { return amount; }
        int Account::balance() { return «|take|withdraw»(0); }
        int Account::«|depsit|deposit»() { return 0; }
        long «|yield|interest_on»(long cents) { return cents; }
        """,
    "use.cpp": """
        #include "bank.h"
        long use(Account a) { return a.«|take|withdraw»(1) + a.deposit(); }
        int spare(Ledger l) { return l.«|opening|opening_balance» * l.«|opening|opening_balance»; }
        int square(Ledger l) { return l.entries * l.entries; }
        long more() { return «|yield|interest_on»(2); }
        """,
}

DROPPED = {
    "export.h": "#define API\n",
    "dial.h": '#pragma once\n#include "knob.h"\n«#include "export.h"\n||#include "export.h"\n»'
    "class API Dial {\npublic:\n  int turn();\n};\n",
    "knob.h": "#pragma once\n«#include <sys/epoll.h>\n||»struct Knob {};\n",
    "text.h": '«#include <cstring>\n||#include <cstring>\n»#include <stdio.h>\ninline int n = strlen("");\n',
    "text.cpp": '#include <cmath>\n#include "text.h"\nint m = strlen("");\n',
    "dial.cpp": '#include "dial.h"\nint Dial::turn() { return 0; }\n',
    "poll.cpp": '«||#include <sys/epoll.h>\n\n»#include "knob.h"\nint wanted = EPOLLRDNORM;\n',
}

CONFIGURING = {
    "setup.h": "#pragma once\n#define WIDE\n#define LIMIT 4\n",
    "cell.h": "#pragma once\nstruct Cell {\n#ifdef WIDE\n  long pad;\n#endif\n  int value;\n};\n",
    "grid.h": '#pragma once\n«#include "setup.h"\n||#include "setup.h"\n»#include "cell.h"\n',
    "grid.cpp": '#include "grid.h"\nint value(Cell cell) { return cell.value; }\n',
    "use.cpp": '#include "grid.h"\nint limit = LIMIT;\n',
}


def test_an_include_that_may_have_been_replaced_is_only_offered(tmp_path):
    files = {
        "old.h": "#define API\n",
        "a.cpp": '«#include "old.h"|#define AIP|»\nclass API A { public: int a; };\n',
    }
    commit(root := write(tmp_path, version(files, 0)))
    result = fix(write(root, version(files, 1)), "gcc")
    assert result["status"] == "choices"
    assert 'what you added to a.cpp may be meant to replace "old.h"' in result["choices"][0]["doubts"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "files",
    [RENAMES, MOVES, DROPPED, CONFIGURING],
    ids=["renames", "moves", "includes", "configuring include"],
)
def test_finishes_what_git_shows(tmp_path, files, compiler):
    root = write(tmp_path / "project", version(files, 0))
    commit(root)
    for path in version(files, 0):
        (root / path).unlink()
    check(root, files, compiler)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_offers_a_rename_without_history(tmp_path, compiler):
    check(tmp_path / "project", STRANDED, compiler, "guess")


def check(root, files, compiler, *guess):
    result = fix(write(root, version(files, 1)), compiler)
    assert {attempt["origin"] for attempt in result["attempts"]} == {"rule"}, result["attempts"]
    assert [choice["basis"] for choice in result["choices"]] == [*guess], result["attempts"]
    (root.parent / "fix.patch").write_bytes((result["choices"] or [result])[0]["diff"].encode())
    sh("git", "apply", root.parent / "fix.patch", cwd=root)
    repaired = {path: text for path, text in tree(root).items() if not path.startswith(".git/")}
    assert repaired == tree(write(root.parent / "expected", version(files, 2)))


def version(files, side):
    def chosen(text):
        return re.sub("«(.*?)»", lambda found: found[1].split("|")[side], text, flags=re.S)

    script = lists(f"add_library(a {' '.join(path for path in files if path.endswith('.cpp'))})")
    return {chosen(path): chosen(text) for path, text in files.items()} | {"CMakeLists.txt": script}
