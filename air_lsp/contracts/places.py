"""Where Air keeps what belongs to the user and not to a project."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path, user_config_path

# Other tools are also called `air`.
_NAME = "air-lsp"


def config_folder() -> Path:
    return user_config_path(_NAME)


def project_cache(root: Path) -> Path:
    """Outside the project, where its `file(GLOB_RECURSE)` cannot catch a copy of its sources."""
    return user_cache_path(_NAME).resolve() / short_hash(str(root))


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
