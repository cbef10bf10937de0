from support.generic import failures, fix_with, located, verify_patch
from support.model_server import block
from support.projects import write
from support.repairs import air, report
from support.shadows import gate

REPAIR = block("calc.js", "exports.add = (a, b) => a - b;", "exports.add = (a, b) => a + b;")


def test_fix_runs_the_copy_of_a_workspace_package(jest_project, shadow_mode):
    root = jest_project
    write(root, {"node_modules/one/index.js": "module.exports = 1;\n", "packages/calc/package.json": "{}"})
    (root / "calc.js").rename(root / "packages/calc/index.js")
    (root / "node_modules/@our").mkdir()
    (root / "node_modules/@our/calc").symlink_to("../../packages/calc")
    test = (root / "calc.test.js").read_text()
    write(root, {"calc.test.js": test.replace("./calc", "@our/calc").replace("(1,", '(require("one"),')})
    result, prompt = fix_with(root, REPAIR.replace("calc.js", "packages/calc/index.js"))
    assert (result["status"], result["summary"]) == ("fixed", "builds, 1 test passes")
    assert located(result["diagnostics"][0])[:2] == ("calc.test.js", 3)
    assert "a - b" in prompt and "Received: -1" in prompt


def test_every_way_for_a_test_to_end(jest_project):
    files = {
        "calc.test.js": """
            test("same (name) [$", () => { expect(1).toBe(2); });
            test("same (name) [$", () => {});
            test.skip("skipped", () => {});
            test("new snapshot", () => { expect(1).toMatchSnapshot(); });
            """,
        "exit.test.js": 'test("exits", () => { process.exit(0); });\n',
        "loop.test.js": 'test("spins", () => { for (;;); });\ntest("after", () => {});\n',
    }
    result, failed = failures(write(jest_project, files), AIR_TEST_TIMEOUT="3")
    assert gate(result, "tests")["reason"].startswith("4 of 7 tests fail")
    assert "spins (did not finish in 3 s; the setting `test_timeout`" in gate(result, "tests")["reason"]
    assert {name: place[:2] for name, place in failed.items()} == {
        "calc.test.js::same (name) [$": ("calc.test.js", 1),
        "calc.test.js::new snapshot": ("calc.test.js", 4),
        "exit.test.js::exits": ("exit.test.js", 1),
        "loop.test.js::spins": ("loop.test.js", None),
    }


def test_diagnose(jest_project):
    write(jest_project, {"calc.js": "\n// sums\nexports.add = (a, b) => a +;\n"})
    errors = report(jest_project, "diagnose")["diagnostics"]
    assert list(map(located, errors)) == [("calc.js", 2, "Unexpected token")]


def test_only_what_was_loaded_or_checked_is_verified(jest_project):
    added = {"good.js": "export const a = 1;", "bad.js": "export const a = ;", "typed.ts": "let a: number;"}
    result = verify_patch(jest_project, REPAIR, *(block(path, "", text) for path, text in added.items()))
    assert gate(result, "build")["warnings"] == [
        "bad.js is unverified: no test loads it, and `node --check` rejects it",
        "typed.ts is unverified: nothing was seen to check it",
    ]


def test_dependencies_that_were_never_installed(jest_project):
    done = air(write(jest_project, {"package.json": '{"devDependencies": {"jest": "30"}}'}), "verify")
    assert (done.returncode, b"npm install" in done.stderr) == (2, True)
