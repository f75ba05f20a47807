"""An attempt's own folder, outside /flow: its home, its temporary files and its outputs file."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from executions.content.folders import remove_tree

HOME = "home"
TMP = "tmp"
OUTPUTS = "outputs"
SCRIPT = "script"
RESOLV_CONF = "resolv.conf"
# Where a runner that can mount shows the folder.
MOUNT_POINT = "/.sayso"


def scratch_root() -> Path:
    return Path(tempfile.gettempdir(), f"sayso-{os.geteuid()}")


def scratch_path(key: str) -> Path:
    return scratch_root() / key


@contextmanager
def fresh_scratch(key: str) -> Iterator[Path]:
    scratch = _private_root() / key
    remove_tree(scratch)
    scratch.mkdir()
    try:
        (scratch / HOME).mkdir()
        (scratch / OUTPUTS).write_bytes(b"")
        yield scratch
    finally:
        remove_scratch(key)


def remove_scratch(key: str) -> None:
    # What cannot be deleted is left to the system's own cleaning, and is no reason to fail a step.
    with suppress(OSError):
        remove_tree(_private_root() / key)


def _private_root() -> Path:
    """The name is predictable and its parent is shared, so another user could have made it first."""
    root = scratch_root()
    with suppress(FileExistsError):
        root.mkdir(mode=0o700)
    status = root.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(errno.EACCES, "Not a private folder of this user", str(root))
    return root
