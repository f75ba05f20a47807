"""Watching a started step from one thread: its streams, its time limit and any request to stop."""

import os
import selectors
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO

from executions.engine.result import Failure, timed_out
from executions.runners.job import Job
from executions.runners.processes import exit_descriptor
from executions.runners.runner import Child
from executions.runners.stop import Stop

Sink = Callable[[bytes], None]

STOPPED = Failure("Stopped on request.")

_CHUNK_BYTES = 64 * 1024
_LARGEST_PIPE_BYTES = 1024 * 1024
# A selector cannot wait as long as the longest time limit.
_LONGEST_WAIT_SECONDS = 86_400


class Supervisor:
    def __init__(self, job: Job, child: Child, stop: Stop) -> None:
        self._job = job
        self._child = child
        self._stop = stop
        self._sinks: dict[IO[bytes], Sink] = {}
        self._selector = selectors.PollSelector()
        self._unsent = memoryview(b"")
        self._deadline = time.monotonic() + (job.timeout_seconds or float("inf"))
        self._interruption: Failure | None = None
        self._is_over = False

    def copy(self, stream: IO[bytes], sink: Sink) -> None:
        os.set_blocking(stream.fileno(), False)
        self._sinks[stream] = sink
        self._selector.register(stream, selectors.EVENT_READ, partial(self._read, stream))

    def feed(self, stream: IO[bytes], data: bytes) -> None:
        os.set_blocking(stream.fileno(), False)
        self._unsent = memoryview(data)
        self._selector.register(stream, selectors.EVENT_WRITE, partial(self._write, stream))

    def watch(self) -> Failure | None:
        """Return once the step has ended and its output is copied: with the reason, if it was cut short."""
        try:
            with exit_descriptor(self._child.process) as exited:
                self._selector.register(exited, selectors.EVENT_READ, self._on_exit)
                self._selector.register(self._stop, selectors.EVENT_READ, partial(self._interrupt, STOPPED))
                while not self._is_over:
                    self._turn()
        finally:
            self._child.end()
        # One read, not a wait for the end of the stream, which a process that escaped could hold open for ever.
        for stream, sink in self._sinks.items():
            sink(stream.read(_LARGEST_PIPE_BYTES) or b"")
        return self._interruption

    def _turn(self) -> None:
        for key, _ in self._selector.select(min(self._deadline - time.monotonic(), _LONGEST_WAIT_SECONDS)):
            key.data()
        if not self._is_over and time.monotonic() >= self._deadline:
            self._on_deadline()

    def _on_exit(self) -> None:
        self._is_over = True

    def _on_deadline(self) -> None:
        if self._interruption:
            self._is_over = True
        else:
            self._interrupt(timed_out(self._job.timeout_seconds or 0))

    def _interrupt(self, reason: Failure) -> None:
        self._selector.unregister(self._stop)
        self._interruption = reason
        self._deadline = time.monotonic() + self._job.program.grace_seconds
        self._child.terminate()

    def _read(self, stream: IO[bytes]) -> None:
        chunk = stream.read(_CHUNK_BYTES)
        if chunk:
            self._sinks[stream](chunk)
        elif chunk is not None:
            self._selector.unregister(stream)
            del self._sinks[stream]

    def _write(self, stream: IO[bytes]) -> None:
        # A program need not read all its input.
        with suppress(BrokenPipeError):
            self._unsent = self._unsent[stream.write(self._unsent[:_CHUNK_BYTES]) or 0 :]
            if self._unsent:
                return
        self._selector.unregister(stream)
        stream.close()
