"""A backup reads the rows first and their files afterwards. In between, no execution may be deleted."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings

from flows.base.errors import ConflictError


class BackingUpError(ConflictError):
    pass


@contextmanager
def backing_up() -> Iterator[None]:
    """Keep deletions out for the block. It waits for those that have begun, and for another backup."""
    with _lock_file() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def unless_backing_up() -> Iterator[None]:
    with _lock_file() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BackingUpError("A backup is being made. Delete the execution once that has ended.") from None
        yield


def _lock_file() -> IO[str]:
    # Over NFS, a shared lock needs a file that is open for reading, and an exclusive one for writing.
    return Path(settings.DATA_DIR, "backup.lock").open("a+")
