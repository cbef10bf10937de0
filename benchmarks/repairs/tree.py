"""A scratch copy of googletest that can be broken, built and made warm and green again."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from sources import GTEST_LISTS, Overlay, Sources, blanked

GOOGLETEST = Path("/usr/src/googletest")
_DROPPED_SAMPLES = "5|7|8|9|10"


@dataclass(frozen=True)
class Build:
    passed: bool
    seconds: float
    log: str


class Tree:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "googletest"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder / "home"), "LANG": "C.UTF-8"}
        # The sources and the build directory as they were when green, with their times.
        self.saved = folder / "green"
        (folder / "home").mkdir(parents=True)
        shutil.copytree(GOOGLETEST, self.root)
        _adapt(self.root)
        self._run("git", "init", "-q")
        self._run("git", "add", ".")
        self._run(
            "git", "-c", "user.name=User", "-c", "user.email=user@example.org", "commit", "-qm", "Start"
        )
        self._run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self._run("ninja", "-C", "build", "-j", "1")
        shutil.copytree(self.root, self.saved, ignore=shutil.ignore_patterns(".git"))
        self.sources = self._read_sources()

    def build(self) -> Build:
        start = time.monotonic()
        command = ["ninja", "-C", "build", "-j", "1", "-k", "0"]
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, capture_output=True, text=True, errors="replace"
        )
        return Build(done.returncode == 0, time.monotonic() - start, done.stdout + done.stderr)

    def show(self, overlay: Overlay) -> None:
        """Make the sources the green ones plus `overlay`, writing only what differs, as a user would."""
        green = {path: self.sources.text.get(path) for path in self.changes()}
        for path, text in {**green, **overlay}.items():
            if text != self._read(path):
                self._write(path, text)

    def reset(self) -> None:
        """Ninja goes by modification times alone, so copying back is as good as rebuilding."""
        self.show({})
        for path in self.sources.text:
            saved = (self.saved / path).stat()
            if (self.root / path).stat().st_mtime_ns != saved.st_mtime_ns:
                os.utime(self.root / path, ns=(saved.st_atime_ns, saved.st_mtime_ns))
        shutil.rmtree(self.root / "build")
        shutil.copytree(self.saved / "build", self.root / "build")

    def changes(self) -> dict[str, str | None]:
        listed = self._run("git", "ls-files", "-z", "--modified", "--others", "--exclude-standard")
        return {path: self._read(path) for path in listed.split("\0") if path}

    def patch(self, diff: str) -> bool:
        done = subprocess.run(
            ["git", "apply"], input=diff.encode(), cwd=self.root, env=self.environment, capture_output=True
        )
        return done.returncode == 0

    def _read(self, path: str) -> str | None:
        file = self.root / path
        return file.read_text(encoding="utf-8") if file.is_file() else None

    def _write(self, path: str, text: str | None) -> None:
        file = self.root / path
        if text is None:
            file.unlink()
            if not any(file.parent.iterdir()):
                file.parent.rmdir()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")

    def _run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.root, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"`{shlex.join(command)}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def _read_sources(self) -> Sources:
        text = {path: self._read(path) or "" for path in self._run("git", "ls-files").splitlines()}
        code = {}
        for path, compiled in self._compiled_lines().items():
            lines = enumerate(blanked(text[path]).split("\n"), 1)
            code[path] = "\n".join(line if number in compiled else " " * len(line) for number, line in lines)
        return Sources(text, code)

    def _compiled_lines(self) -> dict[str, set[int]]:
        """A break in a branch for another platform would cost a build to discard."""
        compiled: dict[str, set[int]] = {}
        for entry in json.loads((self.root / "build/compile_commands.json").read_text()):
            command = shlex.split(entry["command"])
            output = self._run(*command[: command.index("-o")], "-E", "-fdirectives-only", entry["file"])
            lines, number = set[int](), 0
            for line in output.split("\n"):
                if marker := re.match(r'# (\d+) "(.*)"', line):
                    path, number = os.path.relpath(self.root / marker[2], self.root), int(marker[1])
                    lines = compiled.setdefault(path, set()) if path.startswith("google") else set()
                    continue
                if line.strip() and not line.startswith("#"):
                    lines.add(number)
                number += 1
        return compiled


def _adapt(root: Path) -> None:
    """Five samples are built, one of them against gmock so that gmock is linked too."""
    for sample in (root / "googletest/samples").iterdir():
        if re.match(rf"sample({_DROPPED_SAMPLES})_", sample.name):
            sample.unlink()
    edits = [
        (GTEST_LISTS, rf"  cxx_executable\(sample({_DROPPED_SAMPLES})_.*\n", ""),
        (GTEST_LISTS, r"(option\(gtest_build_samples .*)OFF", r"\1ON"),
        (GTEST_LISTS, r"(sample2_unittest samples) gtest_main", r"\1 gmock_main"),
        ("CMakeLists.txt", r"enable_testing\(\)", "add_compile_options(-Werror)"),
    ]
    for path, pattern, replacement in edits:
        text, count = re.subn(pattern, replacement, (root / path).read_text())
        if not count:
            raise RuntimeError(f"{GOOGLETEST / path} is not as in googletest 1.12: nothing matches {pattern}")
        (root / path).write_text(text)
    (root / ".gitignore").write_text("/build/\n/.air/\n")
