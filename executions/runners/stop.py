"""How another thread asks a running attempt to end."""

import math
import os
import threading
import time
from typing import Self


class Stop:
    """A flag that a selector can wait on. It may be raised from any thread, at any time, any number of times."""

    def __init__(self) -> None:
        self.was_requested = False
        # From this `time.time()` on, nothing may begin, even if no thread has had the chance to say so.
        self.deadline = math.inf
        self._closed = False
        self._lock = threading.Lock()
        self._reader, self._writer = os.pipe()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            os.close(self._reader)
            os.close(self._writer)

    @property
    def is_overdue(self) -> bool:
        return time.time() >= self.deadline

    @property
    def requested(self) -> bool:
        return self.was_requested or self.is_overdue

    def request(self) -> None:
        with self._lock:
            was_requested, self.was_requested = self.was_requested, True
            if not was_requested and not self._closed:
                os.write(self._writer, b"!")

    def fileno(self) -> int:
        """A descriptor that is readable once a stop has been requested."""
        return self._reader
