import os
import shutil
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]


def isolated_environment(home):
    programs = (Path(sys.executable).parent, REPOSITORY / ".tools/bin", os.environ["PATH"])
    return {
        "PATH": os.pathsep.join(map(str, programs)),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "GIT_AUTHOR_NAME": "Test",
        "GIT_AUTHOR_EMAIL": "test@example.org",
        "GIT_COMMITTER_NAME": "Test",
        "GIT_COMMITTER_EMAIL": "test@example.org",
    }


def program(*names):
    """The path of the first of these that is installed; skips the test if none is."""
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"{names[-1]} is not installed")
