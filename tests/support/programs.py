"""Programs that some tests need and that a contributor's machine may lack."""

import os
import shutil

import pytest


def require(program: str, install: str) -> str:
    """Return the program's path. Without it the test is skipped, or fails in CI, where nothing may be skipped."""
    path = shutil.which(program)
    if path is None:
        unavailable(f"{program} is not installed. Install it with: {install}")
    return path


def unavailable(reason: str):
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
