"""The program `air-lsp`."""

import asyncio
import signal
import sys
from importlib.metadata import version

from air_lsp.lsp.server import Server
from air_lsp.lsp.stdio import FrameWriter, read_frames

_USAGE = """usage: air-lsp [--stdio] [--version]

Air's language server. An editor starts it, and speaks LSP on its stdin and stdout.
The command for a terminal is `air`."""

# While a thread works, the relay waits this long for the interpreter after each system call.
_SWITCH_SECONDS = 0.0001


def main() -> int:
    # VS Code's client adds both of these by itself.
    match [word for word in sys.argv[1:] if word != "--stdio" and not word.startswith("--clientProcessId=")]:
        case []:
            sys.setswitchinterval(_SWITCH_SECONDS)
            return asyncio.run(_run())
        case ["--version"]:
            print(f"air-lsp {version('air-lsp')}")
        case ["--help" | "-h"]:
            print(_USAGE)
        case unknown:
            print(f"air-lsp: unknown arguments: {' '.join(unknown)}\n{_USAGE}", file=sys.stderr)
            return 2
    return 0


async def _run() -> int:
    writer = FrameWriter()
    server = Server(writer.write)
    serving = asyncio.create_task(server.serve(read_frames()))
    received: list[signal.Signals] = []

    def stop(number: signal.Signals) -> None:
        if not received:
            serving.cancel()
        received.append(number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop, number)
    await asyncio.wait([serving])
    await server.close()
    await writer.close()
    if server.shut_down:
        return 0
    cause, code = (
        (f"it received {received[0].name}", 128 + received[0]) if received else (serving.result(), 1)
    )
    print(f"air-lsp stopped: {cause}.", file=sys.stderr)
    return code
