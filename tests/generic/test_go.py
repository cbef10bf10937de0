import zipfile

from support.generic import failures, fix_with, located, verify_patch
from support.model_server import block
from support.projects import sh, write
from support.repairs import air, report
from support.shadows import gate

WRONG = "func Add(a, b int) int { return a - b }"
REPAIR = block("calc/calc.go", WRONG, WRONG.replace("-", "+"))


def depend_on_a_cached_module(root, proxy, monkeypatch):
    module = "module example.org/one\n"
    write(proxy, {"example.org/one/@v/v1.0.0.mod": module, "example.org/one/@v/list": "v1.0.0\n"})
    write(proxy, {"example.org/one/@v/v1.0.0.info": '{"Version": "v1.0.0"}'})
    with zipfile.ZipFile(proxy / "example.org/one/@v/v1.0.0.zip", "w") as archive:
        archive.writestr("example.org/one@v1.0.0/go.mod", module)
        archive.writestr("example.org/one@v1.0.0/one.go", "package one\n")
    write(root, {"calc/uses.go": 'package calc\n\nimport _ "example.org/one"\n'})
    for name, value in {"GOPROXY": proxy.as_uri(), "GOSUMDB": "off", "GOFLAGS": "-modcacherw"}.items():
        monkeypatch.setenv(name, value)
    sh("go", "get", "example.org/one@v1.0.0", cwd=root)


def test_fix_with_the_users_module_cache(go_project, shadow_mode, tmp_path, monkeypatch):
    depend_on_a_cached_module(go_project, tmp_path / "proxy", monkeypatch)
    result, prompt = fix_with(go_project, REPAIR)
    assert (result["status"], result["summary"]) == ("fixed", "builds, 1 test passes")
    assert located(result["diagnostics"][0]) == ("calc/calc_test.go", 7, "got -1")
    assert WRONG in prompt


def test_nothing_is_downloaded(go_project, tmp_path, monkeypatch):
    depend_on_a_cached_module(go_project, tmp_path / "proxy", monkeypatch)
    done = air(go_project, "verify", env={"GOMODCACHE": str(tmp_path / "empty")})
    assert (done.returncode, b"go mod download" in done.stderr) == (2, True)


def test_every_way_for_a_test_to_end(go_project):
    tests = """
        package calc

        import ("os"; "testing"; "time")

        func TestPanic(t *testing.T) { var m map[int]int; m[0] = 1 }
        func TestUnfinishedLine(t *testing.T) { print("no newline") }
        func TestHang(t *testing.T) { time.Sleep(time.Hour) }
        func TestExit(t *testing.T) { os.Exit(3) }
        func TestSkip(t *testing.T) { t.Skip() }
        func TestSub(t *testing.T) { t.Run("a b/(c[", func(t *testing.T) { t.Error("inner") }) }
        """
    result, failed = failures(write(go_project, {"calc/calc_test.go": tests}), AIR_TEST_TIMEOUT="1")
    assert gate(result, "tests")["reason"].startswith("4 of 6 tests fail")
    assert "TestHang (did not finish in 1 s; the setting `test_timeout`" in gate(result, "tests")["reason"]
    assert {name.rpartition(".")[2]: place[1] for name, place in failed.items()} == {
        "TestPanic": 5,
        "TestHang": 7,
        "TestExit": None,
        "TestSub": 10,
    }


def test_diagnose_compiles_the_tests(go_project):
    write(go_project, {"calc/more_test.go": "package calc\n\nvar x = Absent\n"})
    errors = report(go_project, "diagnose")["diagnostics"]
    assert list(map(located, errors)) == [("calc/more_test.go", 3, "undefined: Absent")]


def test_another_platforms_file_is_unverified(go_project):
    result = verify_patch(go_project, block("calc/calc_windows.go", "", "package calc\n\nvar x = Absent"))
    assert result["status"] == "failed"
    assert result["summary"].startswith("not verified: calc/calc_windows.go is unverified: `go list`")
