"""Weighs the possible causes of an unknown name, and takes the first that the evidence bears out."""

from collections.abc import Callable
from dataclasses import replace

from air_cpp.fixers.names.cascade import is_aftermath
from air_cpp.fixers.names.declared_later import declared_later
from air_cpp.fixers.names.dependent_name import dependent_base
from air_cpp.fixers.names.feature_macro import feature_macro
from air_cpp.fixers.names.history import moves_of, renames_of, was_declared
from air_cpp.fixers.names.lookup import declarations_of
from air_cpp.fixers.names.member_access import smart_pointer_access
from air_cpp.fixers.names.misspelling import misspelling
from air_cpp.fixers.names.project_header import project_header
from air_cpp.fixers.names.qualifier import project_qualifier, standard_qualifier
from air_cpp.fixers.names.remedy import Remedy
from air_cpp.fixers.names.standard_header import header_for, standard_header
from air_cpp.fixers.names.unknown import Unknown, unknown_of
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic, guess

_Cause = Callable[[Unknown, Scene], list[Remedy]]


def unknown_name(error: Diagnostic, scene: Scene) -> list[Remedy]:
    """For a name that is right as it is written, but out of this place's sight."""
    unknown = _unexplained(error, scene)
    if not unknown:
        return []
    # A project may have its own `log` or `read`, but hardly its own `size_t`.
    is_called = unknown.source.word(unknown.index + 1) == "("
    headers = (project_header, standard_header) if is_called else (standard_header, project_header)
    causes: tuple[_Cause, ...] = (
        dependent_base,
        declared_later,
        *headers,
        feature_macro,
        project_qualifier,
        standard_qualifier,
    )
    remedies: list[Remedy] = next(filter(None, (cause(unknown, scene) for cause in causes)), [])
    if any(remedy.edits for remedy in remedies) and was_declared(unknown.name, scene.recent):
        basis = guess(f"'{unknown.name}' was just removed, and this is only its namesake", "tests")
        return [replace(remedy, basis=basis) for remedy in remedies]
    return remedies


def misspelt_name(error: Diagnostic, scene: Scene) -> list[Remedy]:
    unknown = _unexplained(error, scene)
    if not unknown or unknown_name(error, scene) or smart_pointer_access(error, scene):
        return []
    # `vasprintf` is no slip for `vsprintf`, whatever the compiler suggests.
    is_called = unknown.source.word(unknown.index + 1) == "("
    is_standard = unknown.qualifier[:1] == ("std",)
    is_real = header_for(unknown, scene) and (is_called or is_standard or not unknown.suggestion)
    return [] if is_real else misspelling(unknown, scene)


def is_known_elsewhere(unknown: Unknown, scene: Scene) -> bool:
    if header_for(unknown, scene) or unknown_name(unknown.error, scene):
        return True
    return bool(declarations_of(unknown.name, scene.code_paths, scene))


def _unexplained(error: Diagnostic, scene: Scene) -> Unknown | None:
    """A name that the user has just renamed or moved must not be bound to a namesake."""
    unknown = unknown_of(error, scene)
    if not unknown or is_aftermath(unknown, scene) or moves_of(unknown.name, scene):
        return None
    renamed = [change for change in renames_of(unknown.name, scene) if change.old.name == unknown.name]
    return None if renamed else unknown
