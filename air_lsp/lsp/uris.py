"""One file has many URIs: editors escape differently, and may reach it through a symlink."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes


def path_of(uri: str) -> Path | None:
    """The path as the editor names it, or None for something that is not a local file."""
    scheme, _, rest = uri.partition(":")
    if rest.startswith("//"):
        host, slash, rest = rest[2:].partition("/")
        rest = slash + rest if host in ("", "localhost") else ""
    name = unquote_to_bytes(rest.encode("utf-8", "replace"))
    if scheme != "file" or not name.startswith(b"/") or b"\0" in name:
        return None
    return Path(os.fsdecode(name))


def real_path(path: Path) -> Path:
    # Unlike `Path.resolve`, this does not raise on a loop of links.
    return Path(os.path.realpath(path))


def uri_under(folder: Path, real: Path) -> str:
    """Spelled through the folder that the editor opened, or it would open the file a second time."""
    for named in (folder, *folder.parents):
        if real.is_relative_to(target := real_path(named)):
            return (named / real.relative_to(target)).as_uri()
    return real.as_uri()
