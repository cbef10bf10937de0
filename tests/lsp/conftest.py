import contextlib
from pathlib import Path

import psutil
import pytest

from support.environment import program
from support.lsp_editor import CAPABILITIES, RawEditor
from support.projects import write


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "my project+é"
    folder.mkdir()
    return folder


@pytest.fixture
def clangd():
    # Each new clangd would spend seconds on indexing the standard library.
    write(Path.home(), {".config/clangd/config.yaml": "Index: {StandardLibrary: No}\n"})
    return program("clangd-19", "clangd")


@pytest.fixture
async def launch(root, clangd):
    """Starts a server. Afterwards it must shut down cleanly, having answered each request exactly once."""
    editors = []

    async def start(*argv, folder=root, **variables):
        editors.append(RawEditor(folder))
        await editors[-1].start(*argv, **variables)
        return editors[-1]

    yield start
    running = [editor for editor in editors if editor.process.returncode is None]
    try:
        for editor in running:
            await editor.shut_down()
    finally:
        for editor in running:
            if editor.process.returncode is None:
                children = editor.children()
                editor.process.kill()
                for child in children:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        child.kill()


@pytest.fixture
def connect(launch):
    """Starts and initializes a server."""

    async def start(capabilities=CAPABILITIES, options=None, handlers=None, **keywords):
        editor = await launch(**keywords)
        editor.handlers |= handlers or {}
        await editor.initialize(capabilities, options)
        return editor

    return start
