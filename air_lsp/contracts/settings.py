"""Settings: `AIR_*` variables, then the project's config, then the user's, then defaults."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from air_lsp.contracts.errors import AirError
from air_lsp.contracts.places import config_folder
from air_lsp.contracts.text import BOM, decode

PROJECT_CONFIG = ".air/shared/config.toml"

# These name no program, endpoint or permission, so a project may set them before it is trusted.
_HARMLESS = frozenset({"preset", "target", "jobs", "build_timeout", "test_timeout", "suite_timeout"})
# A project cannot decide to spend its user's money, or where their key is sent.
_USER_ONLY = frozenset({"provider", "base_url"})


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AIR_", env_ignore_empty=True, extra="forbid", frozen=True)

    provider: Literal["anthropic"] | None = None
    model: str = "claude-sonnet-5-6"
    base_url: str | None = None
    model_timeout: PositiveFloat = 120
    # Off, only a model proposes repairs.
    rule_fixers: bool = True

    build_dir: Path | None = None
    preset: str | None = None
    target: str | None = None
    build_command: str | None = None
    test_command: str | None = None
    jobs: PositiveInt = Field(default_factory=lambda: os.cpu_count() or 1)
    build_timeout: PositiveFloat = 1800
    test_timeout: PositiveFloat = 60
    suite_timeout: PositiveFloat = 300

    shadow: Literal["auto", "bound", "mirror"] = "auto"
    sandbox_paths: tuple[Path, ...] = ()
    sandbox_variables: tuple[str, ...] = ()
    launcher_network: bool = False
    run_model_code_unsandboxed: bool = False
    # Unset, they run only in a sandbox.
    background_builds: bool | None = None
    prepare_fixes: bool = True


def load_settings(root: Path, *, trusted: bool) -> tuple[Settings, list[str]]:
    """The settings, and a note for each one that the project was not allowed to make."""
    user_file = config_folder() / "config.toml"
    project = _read(root / PROJECT_CONFIG)
    withheld = project.keys() & (_USER_ONLY if trusted else Settings.model_fields.keys() - _HARMLESS)
    notes = [
        f"Ignored `{key}` in {PROJECT_CONFIG}: "
        + (
            f"it belongs in {user_file}."
            if key in _USER_ONLY
            else "the project is not trusted (`air trust`)."
        )
        for key in sorted(withheld)
    ]
    try:
        variables = EnvSettingsSource(Settings)()
    except SettingsError as error:
        raise AirError(f"An AIR_* variable that holds a list must be JSON: {error}.") from error
    layers = {
        str(user_file): _read(user_file),
        PROJECT_CONFIG: {key: value for key, value in project.items() if key not in withheld},
        "the AIR_* variables": variables,
    }
    try:
        return Settings(**{key: value for layer in layers.values() for key, value in layer.items()}), notes
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0]
        source = next(name for name, layer in reversed(layers.items()) if key in layer)
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"].lower()
        raise AirError(f"Bad setting `{key}` in {source}: {cause}.") from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes()).removeprefix(BOM))
    except FileNotFoundError:
        return {}
    except tomllib.TOMLDecodeError as error:
        raise AirError(f"{path} is not valid TOML: {error}.") from error
