"""A project that is checked in place, by its test runner."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from air_generic.builder import GenericBuilder
from air_generic.detection import find_recipe
from air_generic.filekinds import CODE, is_configuration
from air_generic.installed import NODE_MODULES, VIRTUAL_ENVIRONMENT_MARKER, readable_paths
from air_generic.integrity.inspection import inspect, role_of
from air_lsp.api import (
    AirError,
    Builder,
    BuildRequest,
    ChangeSet,
    Exclusions,
    Finding,
    Layout,
    Limits,
    ProjectFiles,
    Role,
    Shadow,
    User,
)

_VARIABLES = (
    *("NODE_OPTIONS", "NODE_ENV", "PYENV_VERSION", "DJANGO_SETTINGS_MODULE"),
    *("PYTEST_ADDOPTS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"),
)
_EXCLUSIONS = Exclusions(
    build_marker=VIRTUAL_ENVIRONMENT_MARKER,
    build_names=frozenset(
        {NODE_MODULES, ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"}
    ),
)


class GenericProject:
    def __init__(self, root: Path, request: BuildRequest) -> None:
        for option, value in (
            ("--build-dir", request.build_dir),
            ("--preset", request.preset),
            ("--target", request.target),
            ("--also", request.also),
        ):
            if value:
                raise AirError(f"{option} is for C and C++ projects. To choose tests, set `test_command`.")
        self.recipe = recipe = find_recipe(root, request)
        self.layout = Layout(
            root=root,
            variant="generic",
            configuration=f"{recipe.runner}:{recipe.build_command}:{recipe.test_command}",
            exclusions=_EXCLUSIONS,
            readable=lambda: tuple(readable_paths(root, recipe.language)),
            variables=_VARIABLES,
        )

    def is_source(self, path: str) -> bool:
        return path.endswith(CODE) or is_configuration(path)

    def inspect(
        self, changes: ChangeSet, files: ProjectFiles, committed: Mapping[str, str]
    ) -> Sequence[Finding]:
        return inspect(changes, committed)

    def roles(self, changes: ChangeSet, files: ProjectFiles) -> Mapping[str, Role]:
        return {path: role_of(path, self.recipe.test_command or "") for path in changes.paths}

    def builder(self, shadow: Shadow, limits: Limits, user: User) -> Builder:
        return GenericBuilder(self.recipe, shadow, limits, user)
