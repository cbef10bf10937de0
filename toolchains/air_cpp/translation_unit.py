"""What the real compiler makes of a compile command, for an analyser that has a preprocessor of its own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from air_cpp.compile_commands import CompileCommand
from air_cpp.dependencies import depfile_inputs
from air_lsp.api import Shadow

_SETS_MACROS = re.compile(r"--?std=|-ansi$|-pthread$|--target=|-[Om](?!llvm)|-f(?!plugin|module|deps)")


async def predefined_macros(command: CompileCommand, shadow: Shadow, seconds: float) -> str | None:
    """The compiler's own and those of the command line, as `#define` lines."""
    compiler = command.argv[0]
    argv = [compiler, *dialect_options(command)]
    argv += [option + value for option, value in options_of(command, "-D", "-U")]
    language = "c" if command.file.suffix == ".c" and "++" not in Path(compiler).name else "c++"
    done = await shadow.run(
        [*argv, "-w", "-dM", "-E", "-x", language, os.devnull], timeout=seconds, cwd=command.directory
    )
    return "".join(re.findall(r"^#define .*\n", done.output, re.MULTILINE)) if done.ok else None


async def files_read(command: CompileCommand, shadow: Shadow, seconds: float) -> list[Path]:
    """The source and all that it includes, as the build tools see them."""
    argv = [*command.without_outputs(), "-w", "-M", "-MG"]
    done = await shadow.run(argv, timeout=seconds, cwd=command.directory)
    return [command.directory / path for path in depfile_inputs(done.output)] if done.ok else []


def dialect_options(command: CompileCommand) -> list[str]:
    """Those that change the language or the target, and name no input."""
    return [word for word in command.argv[1:] if _SETS_MACROS.match(word)]


def options_of(command: CompileCommand, *options: str) -> Iterator[tuple[str, str]]:
    """Each with its value, whether that is joined to it or the next word."""
    words = (word for word in command.argv[1:] if word != "-Xclang")
    for word in words:
        if option := next(filter(word.startswith, options), None):
            yield option, word.removeprefix(option) or next(words, "")
