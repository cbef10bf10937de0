"""One pass over a source tree."""

import contextlib
import os
import re
import stat
from pathlib import Path

from msgspec import Struct

from air_lsp.policy.rights import DESIGN_FOLDERS
from air_lsp.workspace.files import is_design_file

_VERSION_CONTROL_AND_TOOLS = frozenset({".git", ".hg", ".svn", ".jj", ".air", ".idea", ".vs", "__pycache__"})
# Vim's swap files and write probe; backups; Emacs's locks and auto-saves; Finder's notes.
_EDITOR_DROPPING = re.compile(r"\..*\.sw[a-p]|4913|.*~|\.#.*|#.*#|\.DS_Store")


class Exclusions(Struct, frozen=True):
    # A directory that holds a file of this name is a build directory.
    build_marker: str = ""
    # Files and directories of these names are a build's, wherever they are.
    build_names: frozenset[str] = frozenset()
    build_suffixes: tuple[str, ...] = ()


class Tree(Struct):
    """Paths are relative. A symbolic link counts as a file, and is not followed."""

    # Each with its signature.
    files: dict[str, str]
    directories: set[str]
    build_directories: list[str]


def scan(root: Path, exclusions: Exclusions) -> Tree:
    tree = Tree({}, set(), [])
    pending = [""]
    while pending:
        prefix = pending.pop()
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            # Names are looked up from the open folder, which is faster than from the root.
            folder = os.open(f"{root}/{prefix}", os.O_RDONLY | os.O_DIRECTORY)
            try:
                pending += _add_folder(tree, folder, prefix, exclusions)
            finally:
                os.close(folder)
    tree.files |= _design_files(root)
    return tree


def remove_additions(root: Path, exclusions: Exclusions, before: Tree) -> None:
    now = scan(root, exclusions)
    for path in now.files.keys() - before.files.keys():
        (root / path).unlink()
    for directory in sorted(now.directories - before.directories, reverse=True):
        with contextlib.suppress(OSError):
            (root / directory).rmdir()


def signature(status: os.stat_result) -> str:
    """Changes with every write: a program can set a file's mtime back, but not its ctime."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def modified_ns(signature: str) -> int:
    return int(signature.split(":")[1])


def _add_folder(tree: Tree, folder: int, prefix: str, exclusions: Exclusions) -> list[str]:
    """Returns the prefixes of its subfolders."""
    names, subfolders = os.listdir(folder), []
    if prefix and exclusions.build_marker in names:
        tree.build_directories.append(prefix[:-1])
        return []
    if prefix:
        tree.directories.add(prefix[:-1])
    files, suffixes = tree.files, exclusions.build_suffixes
    left_out = exclusions.build_names if prefix else exclusions.build_names | {".git"}
    for name in names:
        if name in left_out or name.endswith(suffixes):
            continue
        try:
            status = os.lstat(name, dir_fd=folder)
        except FileNotFoundError:
            continue
        mode = status.st_mode
        if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            if not _EDITOR_DROPPING.fullmatch(name):
                files[prefix + name] = signature(status)
        # clangd writes its index into the project.
        elif (
            stat.S_ISDIR(mode)
            and name not in _VERSION_CONTROL_AND_TOOLS
            and not (prefix + name).endswith(".cache/clangd")
        ):
            subfolders.append(f"{prefix}{name}/")
    return subfolders


def _design_files(root: Path) -> dict[str, str]:
    """Only those that lie there themselves, and not behind a link."""
    found = {}
    for folder in DESIGN_FOLDERS:
        if os.path.realpath(root / folder) != str(root.resolve() / folder):
            continue
        with contextlib.suppress(OSError), os.scandir(root / folder) as listing:
            for entry in listing:
                if is_design_file(path := f"{folder}/{entry.name}") and entry.is_file(follow_symlinks=False):
                    with contextlib.suppress(FileNotFoundError):
                        found[path] = signature(entry.stat())
    return found
