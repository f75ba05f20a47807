"""The `write` seam: how a change reaches the database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

# SQLite has one writer. Threads that queue here wait far less than in its busy timeout, which polls.
_turn = threading.RLock()


@contextmanager
def write() -> Iterator[None]:
    """One transaction, synced to disk when the outermost block ends."""
    with _turn, transaction.atomic():
        yield
