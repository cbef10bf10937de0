"""What the verbs have in common."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from air_lsp.cli.invocation import Invocation
    from air_lsp.contracts.limits import Limit

Directory = Annotated[Path, typer.Option("-C", metavar="DIR", help="Work on the project that holds DIR.")]
Verbose = Annotated[bool, typer.Option("-v", "--verbose", help="Show every step, note and log.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
Waive = Annotated[bool, typer.Option("--waive-integrity", help="Allow a change that gives up tests or code.")]
BuildDir = Annotated[Path | None, typer.Option(metavar="D", help="Your build directory.")]
Preset = Annotated[str | None, typer.Option(metavar="P", help="A CMake configure, build or test preset.")]
Target = Annotated[str | None, typer.Option(metavar="T", help="Build and test only this target.")]
TurnId = Annotated[str | None, typer.Argument(metavar="[ID]", help="A turn. The default is the last.")]

HERE = Path()


def invocation(directory: Path, json: bool, verbose: bool) -> "Invocation":
    from air_lsp.cli.invocation import Invocation

    return Invocation(directory, json=json, verbose=verbose)


def read_source(source: str, limit: "Limit | None" = None) -> str:
    """A path, or `-`. By default, it may be as large as a log."""
    from air_lsp.contracts.errors import AirError
    from air_lsp.contracts.limits import LOG
    from air_lsp.contracts.text import decode

    limit, name = limit or LOG, "The input" if source == "-" else source
    try:
        with open(0 if source == "-" else source, "rb", closefd=source != "-") as file:
            limit.check(name, os.fstat(file.fileno()).st_size)
            data = file.read(limit.size + 1)
    except OSError as error:
        raise AirError(f"Cannot read {source}: {error.strerror}.") from error
    limit.check(name, len(data))
    return decode(data)
