"""Which projects the user trusts. Kept in the user's config, where no project can reach it."""

import hashlib
import json
from pathlib import Path
from typing import Literal

from air_lsp.contracts.places import config_folder, short_hash
from air_lsp.contracts.settings import PROJECT_CONFIG

Decision = Literal["trusted", "declined"]
Trust = Decision | Literal["unasked"]


def trust_of(root: Path) -> Trust:
    """Trust lapses when the project's config changes, since that may now name something else."""
    try:
        record = json.loads(_record(root).read_bytes())
    except (FileNotFoundError, ValueError):
        return "unasked"
    if record.get("decision") == "declined":
        return "declined"
    return "trusted" if record == _decided(root, "trusted") else "unasked"


def set_trust(root: Path, decision: Decision) -> None:
    record = _record(root)
    record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    record.write_text(json.dumps(_decided(root, decision), indent=2) + "\n")


def _record(root: Path) -> Path:
    return config_folder() / "trust" / f"{short_hash(str(root))}.json"


def _decided(root: Path, decision: Decision) -> dict[str, str]:
    config = root / PROJECT_CONFIG
    digest = hashlib.sha256(config.read_bytes() if config.exists() else b"").hexdigest()
    return {"root": str(root), "decision": decision, "config": digest}
