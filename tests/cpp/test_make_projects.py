import os

import pytest

from support.environment import program
from support.model_server import block
from support.projects import sh, write
from support.repairs import air, edited_lines, report
from support.shadows import BROKEN, GOOD, TYPO, gate, gates, project, verify

# Like most that are written by hand, it says nothing of headers.
MAKEFILE = """CFLAGS = -Iinclude
checker: check.o value.o
\t$(CC) -o $@ $^
test: checker
\t./checker
"""


def made(root, makefile=MAKEFILE, **files):
    project(root, Makefile=makefile, **files)
    (root / "CMakeLists.txt").unlink()
    sh("make", cwd=root)
    return root


def test_a_source_is_repaired_and_tested(tmp_path, shadow_mode):
    result = report(write(made(tmp_path), {"value.c": TYPO}), "fix")
    assert (result["status"], result["summary"]) == ("fixed", "builds, 1 test passes")
    assert list(edited_lines(result["diff"])) == ["value.c"]


def test_a_header_counts_though_the_makefile_does_not_know_it(tmp_path, shadow_mode):
    root = made(tmp_path)
    assert gates(verify(root, "include/value.h", "VALUE 42", "VALUE @"))["build"] == "failed"
    assert gates(verify(root, "include/value.h", "VALUE 42", "VALUE 41"))["tests"] == "failed"
    assert verify(root, "include/value.h", "VALUE 42", "VALUE (42)")["status"] == "passed"


def test_the_users_own_program_does_not_pass_for_a_build(tmp_path):
    root = made(tmp_path, "checker: check.c value.c\n\t$(CC) -Iinclude -o $@ $^\n")
    os.utime(write(root, {"value.c": BROKEN}) / "value.c", (10**9, 10**9))
    assert gates(verify(root))["build"] == "failed"


def test_a_file_that_is_not_compiled_is_unverified(tmp_path):
    result = verify(made(tmp_path, stray_c=GOOD), "stray.c", "return VALUE;", "return VALUE @;")
    assert gate(result, "build")["reason"] == "stray.c is unverified: no compiler was seen to read it"


def test_a_source_among_many_that_might_include_it(tmp_path):
    others = {f"a{n}_c": f"#define NAME <stddef.h>\n#include NAME\nint a{n};\n" for n in range(12)}
    makefile = "checker: $(patsubst %.c,%.o,$(sort $(wildcard *.c)))\n\t$(CC) -o $@ $^\nCFLAGS=-Iinclude\n"
    result = verify(made(tmp_path, makefile, **others), "value.c", "return VALUE;", "return +VALUE;")
    assert gates(result)["build"] == "passed"


@pytest.mark.parametrize(
    "options", ["-MMD -MP -o $@", "-MD -MP -MF$@.d -MT$@ -o$@", "-Wp,-MMD,$@.d -MP -o $@"]
)
def test_a_compiler_that_writes_dependencies(tmp_path, options):
    makefile = "checker: check.c.o value.c.o\n\t$(CC) -o $@ $^\n"
    makefile += f"%.c.o: %.c\n\t$(CC) -Iinclude -c $< {options}\n"
    result = verify(made(tmp_path, makefile), "value.c", "return VALUE;", "return +VALUE;")
    assert gates(result)["build"] == "passed"


LINK = "$(CC) -Iinclude -o checker check.c value.c"


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        (f"checker: check.c value.c\n\t{LINK}\n", {"value_1": "A manual page.\n"}),
        (f"checker:\n\t{LINK}\n", {}),
        ("a.out: check.c value.c\n\t$(CC) -Iinclude $^\n", {}),
        ("checker: check.c value.c\n\t$(CC) @words\n", {"words": LINK.removeprefix("$(CC)")}),
    ],
    ids=["a namesake of the source", "no prerequisites", "no named output", "a response file"],
)
def test_a_program_is_made_again(tmp_path, rule, files):
    root = write(project(tmp_path, **files), {"Makefile": rule})
    (root / "CMakeLists.txt").unlink()
    assert gates(verify(root, "value.c", "return VALUE;", "return nope;"))["build"] == "failed"
    assert gates(verify(root, "value.c", "return VALUE;", "return +VALUE;"))["build"] == "passed"


def test_a_header_that_a_flag_includes(tmp_path):
    makefile = MAKEFILE.replace("-Iinclude", "-Iinclude -include forced.h")
    root = made(tmp_path, makefile, forced_h="#define ONE 1\n", value_c=GOOD.replace("VALUE", "VALUE * ONE"))
    assert gates(verify(root, "forced.h", "ONE 1", "ONE nope"))["build"] == "failed"
    assert gates(verify(root, "forced.h", "ONE 1", "ONE (1)"))["build"] == "passed"


def test_an_archive_loses_a_removed_member(tmp_path):
    makefile = MAKEFILE.replace("check.o value.o", "check.o libvalue.a")
    root = made(tmp_path, makefile + "libvalue.a: $(patsubst %.c,%.o,$(wildcard [vw]*.c))\n\tar rcs $@ $^\n")
    patch = block("value.c", GOOD, "") + block("worth.c", "", "int value(void) { return 0; }\n")
    result = report(root, "verify", "--patch", "-", stdin=patch.replace("\n\n", "\n").encode())
    assert (gates(result)["build"], gates(result)["tests"]) == ("passed", "failed")


def test_a_program_that_is_no_longer_made_is_not_tested(tmp_path):
    root = made(tmp_path, MAKEFILE.replace("test: checker", "test:"))
    assert gates(verify(root, "Makefile", "checker: check.o", "other: check.o"))["tests"] == "failed"


def test_make_chosen_over_cmake_still_runs_its_tests(tmp_path, monkeypatch):
    monkeypatch.setenv("AIR_BUILD_COMMAND", "make PROGRAM=checker")
    makefile = "$(PROGRAM): check.c value.c\n\t$(CC) -Iinclude -o $@ $^\ntest: $(PROGRAM)\n\t./$(PROGRAM)\n"
    root = write(project(tmp_path), {"Makefile": makefile})
    assert report(root, "verify")["summary"] == "builds, 1 test passes"


def test_a_configured_command_needs_trust(tmp_path):
    config = 'build_command = "cc -Iinclude value.c check.c -o checker"\ntest_command = "./checker"\n'
    root = write(project(tmp_path, value_c=TYPO), {".air/shared/config.toml": config})
    (root / "CMakeLists.txt").unlink()
    assert air(root, "fix").returncode == 2
    air(root, "trust")
    assert report(root, "fix")["summary"] == "builds, 1 test passes"


def test_a_failure_that_a_loop_swallows(tmp_path):
    root = made(tmp_path, "all:\n\tfor goal in value.o check.o; do $(MAKE) CFLAGS=-Iinclude $$goal; done\n")
    assert gates(verify(write(root, {"value.c": BROKEN})))["build"] == "failed"


def test_a_test_target_that_a_folder_hides_still_runs(tmp_path):
    root = write(made(tmp_path), {"test/notes": "", "include/value.h": "#define VALUE 1\nint value(void);\n"})
    assert gates(verify(root))["tests"] == "failed"


def test_a_compiler_named_by_its_path(tmp_path):
    root = made(tmp_path, f"CC = {program('cc')}\n{MAKEFILE}")
    assert report(write(root, {"value.c": TYPO}), "fix")["status"] == "fixed"
    write(root, {"value.c": GOOD})
    assert verify(root)["status"] == "passed"
    assert gates(verify(write(root, {"include/value.h": "#error\n"})))["build"] == "failed"


def test_prebuilt_objects_and_libraries(tmp_path):
    project(tmp_path)
    sh(
        "sh",
        "-c",
        "cc -Iinclude -c value.c && ar rcs libv.a value.o && cc -xc -c /dev/null -o blob.o",
        cwd=tmp_path,
    )
    root = made(tmp_path, "checker: check.c blob.o libv.a\n\t$(CC) -Iinclude -o $@ $^\n")
    assert verify(root)["status"] == "passed"
    sh("ar", "d", "libv.a", "value.o", cwd=root)
    assert gates(verify(root))["build"] == "failed"


def test_a_generated_source_is_repaired_at_its_origin(tmp_path):
    root = made(tmp_path, f"{MAKEFILE}value.c: value.in\n\tcp $< $@\n", value_in=GOOD)
    write(root, {"value.in": BROKEN, "value.c": BROKEN})
    assert verify(root, "value.c", "VALUE @ 0", "VALUE")["status"] == "failed"
    assert verify(root, "value.in", "VALUE @ 0", "VALUE")["status"] == "passed"


def test_a_makefile_that_works_only_in_series(tmp_path, monkeypatch):
    monkeypatch.setenv("AIR_JOBS", "2")
    root = made(tmp_path, "all: late.h late.o\nlate.h:\n\tsleep 1; touch $@\n", late_c='#include "late.h"\n')
    (root / "late.h").unlink()
    assert verify(root)["status"] == "passed"


def test_a_mirror_refuses_to_build_in_the_real_tree(tmp_path):
    root = made(tmp_path, f"TOP = {tmp_path}\nall:\n\tdate > $(TOP)/built\n")
    assert "Makefile leads out of Air's copy" in report(root, "fix", env={"AIR_SHADOW": "mirror"})["summary"]


def test_a_template_that_a_rule_names_is_verified(tmp_path):
    root = made(tmp_path, f"{MAKEFILE}value.c: value.in\n\tcp $< $@\n", value_in=GOOD)
    assert verify(root, "value.in", "return VALUE;", "return +VALUE;")["summary"] == "builds, 1 test passes"
