"""Follows a header that the user has renamed or moved, in every include of it."""

import posixpath
from difflib import SequenceMatcher

from air_cpp.filekinds import is_code
from air_cpp.fixers.names.include_path import missing_include, respelling
from air_cpp.fixers.names.inclusion import Inclusion, includes_in
from air_cpp.fixers.names.remedy import Remedy
from air_cpp.fixers.scene import Scene
from air_lsp.api import FOLLOWS, Diagnostic

_SAME_FILE = 0.6


def moved_header(error: Diagnostic, scene: Scene) -> list[Remedy]:
    written, includer = missing_include(error, scene), error.file or ""
    if not written or not (moves := scene.shared(_moved_files)):
        return []
    inclusion = scene.shared(Inclusion)
    for old, new in moves.items():
        if not _means(written, includer, old):
            continue
        edits = [
            edit
            for path in scene.mentioning(posixpath.basename(old))
            for spelt in includes_in(scene.text(path))
            if _means(spelt, path, old) and inclusion.resolve(spelt, path) in (None, new)
            if (respelt := _respelt(spelt, path, old, new, error, scene)) not in (None, spelt)
            for edit in respelling(path, spelt, respelt or "", scene)
        ]
        return [Remedy(f"Finish moving {old} to {new}", tuple(edits), basis=FOLLOWS)] if edits else []
    # The includer itself has moved away from what it named by a relative path.
    origin = next((old for old, new in moves.items() if new == includer), None)
    header = inclusion.resolve(written, origin) if origin else None
    if not header or not (spelt_now := inclusion.spell(header, includer, error)):
        return []
    return [
        Remedy(
            f"Change #include {written} to {spelt_now}",
            tuple(respelling(includer, written, spelt_now, scene)),
            basis=FOLLOWS,
        )
    ]


def _respelt(spelt: str, path: str, old: str, new: str, error: Diagnostic, scene: Scene) -> str | None:
    """From the same folder as before, if the header is still under it."""
    root = old.removesuffix(spelt[1:-1])
    if root != old and new.startswith(root):
        return f"{spelt[0]}{new.removeprefix(root)}{spelt[-1]}"
    own_error = next((other for other in scene.errors if other.file == path), error)
    return scene.shared(Inclusion).spell(new, path, own_error)


def _means(spelt: str, includer: str, header: str) -> bool:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), spelt[1:-1]))
    return header == beside or f"/{header}".endswith(f"/{spelt[1:-1]}")


def _moved_files(scene: Scene) -> dict[str, str]:
    """Each deleted file's new path."""
    changes = [change for change in scene.recent if is_code(change.path)]
    created = {change.path: (change.after or "").splitlines() for change in changes if change.before is None}
    moves = {}
    for change in changes:
        if change.after is None and created:
            lines, name = (change.before or "").splitlines(), posixpath.basename(change.path)
            likeness, new = max(
                (
                    SequenceMatcher(None, lines, other).quick_ratio()
                    + (posixpath.basename(path) == name) / 2,
                    path,
                )
                for path, other in created.items()
            )
            if likeness >= _SAME_FILE:
                moves[change.path] = new
    return moves
