"""Removes the sources that CMake once generated and no longer does, which it would leave for ever."""

import filecmp
import json
import os
from pathlib import Path

from air_cpp.filekinds import is_code
from air_lsp.api import Shadow, read_text

_NOT_THE_PROJECTS = ("CMakeFiles", "_deps", "vcpkg_installed", ".cmake")
# More than this were put there by something else, which configuring may need to find.
_MOST_SET_ASIDE = 200


class ConfigureProducts:
    """CMake does not touch a file whose content is right, so only its absence shows who writes it."""

    def __init__(self, shadow: Shadow) -> None:
        self._build = shadow.copied_build
        self._aside = shadow.scratch / "set-aside"
        self._record = shadow.scratch / "configure-products.json"
        self._left: set[str] = set()

    def set_aside(self) -> None:
        self.put_back(configured=False)
        present, known = _sources_in(self._build), self._known()
        moved = (
            present & known if known is not None else present if len(present) <= _MOST_SET_ASIDE else set()
        )
        for path in moved:
            _move(self._build / path, self._aside / path)
        self._left = present - moved

    def put_back(self, *, configured: bool) -> None:
        known = self._known() or set()
        written = _sources_in(self._build) - self._left
        for path in _sources_in(self._aside):
            old, new = self._aside / path, self._build / path
            # The old file has the old time, so that nothing is compiled again.
            is_same = new.exists() and filecmp.cmp(old, new, shallow=False)
            if is_same or not (new.exists() or (configured and path in known)):
                _move(old, new)
            else:
                old.unlink()
        if configured:
            self._record.write_text(json.dumps(sorted(written)))

    def _known(self) -> set[str] | None:
        text = read_text(self._record)
        return set(json.loads(text)) if text else None


def _sources_in(folder: Path) -> set[str]:
    found = set()
    for directory, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name not in _NOT_THE_PROJECTS]
        paths = (Path(directory, name) for name in names if is_code(name))
        found |= {os.path.relpath(path, folder) for path in paths if not path.is_symlink()}
    return found


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
