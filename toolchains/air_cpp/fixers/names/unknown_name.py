"""Weighs the possible causes of an unknown name, and takes the first that the evidence bears out."""

from air_cpp.fixers.names.project_header import project_header
from air_cpp.fixers.names.qualifier import project_qualifier, standard_qualifier
from air_cpp.fixers.names.remedy import Remedy
from air_cpp.fixers.names.standard_header import standard_header
from air_cpp.fixers.names.unknown import unknown_of
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic


def unknown_name(error: Diagnostic, scene: Scene) -> list[Remedy]:
    unknown = unknown_of(error, scene)
    if not unknown:
        return []
    causes = (project_header, standard_header, project_qualifier, standard_qualifier)
    return next(filter(None, (cause(unknown, scene) for cause in causes)), [])
