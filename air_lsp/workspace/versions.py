"""What a file was like in the last few commits."""

from air_lsp.contracts.text import encode
from air_lsp.workspace import processes
from air_lsp.workspace.git import Repository, git_command

_COMMITS = 20
_MOST_VERSIONS = 4
_SECONDS = 60


async def earlier_versions(repository: Repository, path: str) -> list[str]:
    """Those that differ from HEAD's, the newest first."""
    request = "".join(f"HEAD~{back}:./{path}\0" for back in range(_COMMITS + 1))
    listing = await _cat_file(repository, "--batch-check=%(objectname) %(objecttype)", "-z", stdin=request)
    blobs = dict.fromkeys(line.split()[0] for line in listing.split("\n") if line.endswith(" blob"))
    return [await _cat_file(repository, "blob", blob) for blob in list(blobs)[1 : 1 + _MOST_VERSIONS]]


async def _cat_file(repository: Repository, *arguments: str, stdin: str = "") -> str:
    command = git_command(repository.root, "cat-file", *arguments)
    done = await processes.run(command, timeout=_SECONDS, stderr="dropped", stdin=encode(stdin))
    return done.output if done.ok else ""
