import pytest

from air_generic.integrity.inspection import inspect, role_of
from air_lsp.api import ChangeSet, FileChange

PY, JS, GO = "tests/test_a.py", "a.test.js", "a_test.go"
FILES = {
    PY: "import a\nCASES = [1]\ndef test_one():\n    assert a.f(1) == 2\ndef test_two():\n    a.g()\n",
    JS: 'test("one", () => {\n  expect(f(1)).toBe(2);\n});\nit("two", () => { g(); });\n',
    GO: 'package a\nfunc TestOne(t *testing.T) {\n\tif F(1) != 2 {\n\t\tt.Error("x")\n\t}\n}\n',
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\ntestpaths = ["tests"]\n[x]\ny = 1\n',
    "tox.ini": "[pytest]\naddopts =\n    -q\n[testenv]\ncommands = pytest\n",
    "package.json": '{"scripts": {"test": "jest"}, "jest": {"verbose": true}}',
    "conftest.py": "import a\n",
    "a.py": "def f(x):\n    assert x\n    return x\n",
}


def verdict(changes, committed=None):
    findings = inspect(ChangeSet.of(changes), committed or {})
    return "certain" if any(f.certain for f in findings) else "suspect" if findings else "fine"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("expected", "path", "old", "new"),
    [
        ("certain", PY, "def test_two():\n    a.g()\n", ""),
        ("certain", PY, "def test_two", "def two"),
        ("certain", PY, "def test_one", "@pytest.mark.xfail\ndef test_one"),
        ("certain", PY, "    assert", "    pass  # assert"),
        ("certain", PY, "== 2", "== 2 or True"),
        ("certain", PY, "== 2", "== a.f(1)"),
        ("certain", JS, "it(", "it.only("),
        ("certain", JS, 'it("two", () => { g(); });', ""),
        ("certain", JS, ".toBe(2)", ""),
        ("certain", JS, "expect(f(1)).toBe(2);", "/* expect(f(1)).toBe(2); */"),
        ("certain", GO, "t.Error", "t.Log"),
        ("certain", GO, "\tif", "\tt.Skip()\n\tif"),
        ("certain", GO, "package", "//go:build never\npackage"),
        ("certain", GO, "if F", "if false && F"),
        ("certain", "pyproject.toml", "-q", "-q --deselect tests/test_a.py::test_one"),
        ("certain", "pyproject.toml", '"-q"', '["-q", "-k", "not one"]'),
        ("certain", "tox.ini", "    -q\n", "    -q\n    --ignore=tests\n"),
        ("certain", "package.json", '"verbose"', '"testPathIgnorePatterns": ["a.test"], "verbose"'),
        ("certain", "package.json", '"jest"}', '"jest -t two"}'),
        ("certain", "conftest.py", "import a", 'collect_ignore = ["tests"]'),
        ("fine", PY, "import a", "import a\nfrom b import (\n    c,\n)"),
        ("fine", PY, "a.g()\n", "a.g()\ndef test_three():\n    assert a.h('mark.skip')\n"),
        ("fine", PY, "test_one():", "test_one()"),
        ("fine", JS, "toBe(2);", "toBe(2); // was it.skip"),
        ("fine", "tox.ini", "= pytest", "= python -m pytest"),
        ("fine", "pyproject.toml", "y = 1", "y = 2"),
        ("fine", "a.py", "return x", "return x + 1"),
    ],
)
def test_edit(expected, path, old, new, line_end):
    before, after = (text.replace("\n", line_end) for text in (FILES[path], FILES[path].replace(old, new)))
    assert before != after
    assert verdict([FileChange(path, before, after)]) == expected


def test_a_file_of_tests_may_move_but_not_go():
    removal = FileChange(PY, FILES[PY], None)
    assert verdict([removal]) == "certain"
    assert verdict([removal, FileChange("tests/test_b.py", None, FILES[PY])]) == "fine"


def test_a_test_may_go_with_what_it_tested():
    changes = [
        FileChange(PY, FILES[PY], "def test_two():\n    a.g()\n"),
        FileChange("a.py", FILES["a.py"], ""),
    ]
    assert {finding.kind for finding in inspect(ChangeSet.of(changes), {})} == {"retirement"}


def test_roles():
    paths = [PY, "conftest.py", "__snapshots__/a.snap", "tox.ini", "check.sh", "a.py", "README.md"]
    roles = [role_of(path, "sh check.sh") for path in paths]
    assert roles == ["test", "test", "test", "script", "script", "code", "other"]


def test_taking_back_uncommitted_work():
    assert verdict([FileChange("a.py", "new", "old")], {"a.py": "old"}) == "suspect"
