"""An attempt's time limit, which counts only while the run holds a worker."""

import threading
import time
from typing import Self

from executions.engine.result import Failure, timed_out
from executions.runners.stop import Stop


class Clock:
    def __init__(self, limit: int | None, seconds_run: float, stop: Stop) -> None:
        self._began = time.monotonic() - seconds_run
        self._timer = threading.Timer(limit - seconds_run, self._ring, [limit, stop]) if limit else None
        # Set if it was the limit that asked for the stop.
        self.failure: Failure | None = None

    def __enter__(self) -> Self:
        if self._timer:
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()

    @property
    def seconds_run(self) -> float:
        return time.monotonic() - self._began

    def _ring(self, limit: int, stop: Stop) -> None:
        self.failure = timed_out(limit)
        stop.request()
