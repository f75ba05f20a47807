"""Watching a started step from one thread: its streams, its limits and any request to stop."""

import math
import os
import select
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import IO

from executions.engine.result import Failure, timed_out
from executions.worker.programs.confinement import DRAIN_SECONDS, Child
from executions.worker.programs.job import Job, Stop

Sink = Callable[[bytes], None]
# Called repeatedly while a step runs. If it returns a failure, the step is killed at once, with no grace period.
Check = Callable[[], Failure | None]

STOPPED = Failure("Stopped on request.")

_CHUNK_BYTES = 64 * 1024
_LARGEST_PIPE_BYTES = 1024 * 1024
_CHECK_SECONDS = 0.05
# A slow check is asked less often, so that checks take no more than this share of the time.
_CHECKING_SHARE = 0.1
_LOOK_AGAIN_SECONDS = 0.02


class Supervisor:
    def __init__(self, job: Job, child: Child, stop: Stop, checks: Sequence[Check] = ()) -> None:
        self._job = job
        self._child = child
        self._stop = stop
        self._sinks: dict[IO[bytes], Sink] = {}
        self._poll = select.poll()
        self._handlers: dict[int, Callable[[], None]] = {}
        self._unsent = memoryview(b"")
        self._has_exited = False
        self._checks = checks
        self._check_at = time.monotonic() + _CHECK_SECONDS
        self.breach: Failure | None = None

    def copy(self, stream: IO[bytes], sink: Sink) -> None:
        os.set_blocking(stream.fileno(), False)
        self._sinks[stream] = sink
        self._listen(stream.fileno(), partial(self._read, stream))

    def feed(self, stream: IO[bytes], data: bytes) -> None:
        os.set_blocking(stream.fileno(), False)
        self._unsent = memoryview(data)
        self._listen(stream.fileno(), partial(self._write, stream), select.POLLOUT)

    def watch(self) -> Failure | None:
        """Return once the step has ended and its output is copied: with the reason, if it was cut short."""
        try:
            self._listen(self._stop.fileno(), lambda: None)
            if interruption := self._await_program():
                self._give_grace()
            else:
                # A filter, as in `exec > >(filter)`, is still writing the log when the program has gone.
                self._copy_until(lambda: not self._sinks or self._stop.was_requested, DRAIN_SECONDS)
        finally:
            self._child.end()
        # One read, not a wait for the end of the stream, which a process that escaped could hold open for ever.
        for stream, sink in self._sinks.items():
            sink(stream.read(_LARGEST_PIPE_BYTES) or b"")
        return interruption

    def _listen(self, descriptor: int, handle: Callable[[], None], events: int = select.POLLIN) -> None:
        self._handlers[descriptor] = handle
        self._poll.register(descriptor, events)

    def _await_program(self) -> Failure | None:
        limit = self._job.timeout_seconds
        with self._child.program_exit() as exited:
            self._listen(exited, self._on_exit)
            self._copy_until(lambda: self._has_exited or self._stop.was_requested, limit or math.inf)
            self._poll.unregister(exited)
        if self._has_exited:
            return None
        if self.breach:
            return self.breach
        return STOPPED if self._stop.was_requested else timed_out(limit or 0)

    def _give_grace(self) -> None:
        if self.breach:
            return
        self._poll.unregister(self._stop)
        self._child.terminate()
        self._copy_until(lambda: not self._child.is_running(), self._job.program.grace_seconds, _LOOK_AGAIN_SECONDS)

    def _copy_until(self, is_done: Callable[[], bool], seconds: float, pause: float = _CHECK_SECONDS) -> None:
        deadline = time.monotonic() + seconds
        while not is_done() and self._passes_checks() and (left := deadline - time.monotonic()) > 0:
            for descriptor, _ in self._poll.poll(min(left, pause) * 1000):
                self._handlers[descriptor]()

    def _passes_checks(self) -> bool:
        if not self.breach and (began := time.monotonic()) >= self._check_at:
            self.breach = next(filter(None, (check() for check in self._checks)), None)
            self._check_at = began + max(_CHECK_SECONDS, (time.monotonic() - began) / _CHECKING_SHARE)
        return not self.breach

    def _on_exit(self) -> None:
        self._has_exited = True

    def _read(self, stream: IO[bytes]) -> None:
        chunk = stream.read(_CHUNK_BYTES)
        if chunk:
            self._sinks[stream](chunk)
        elif chunk is not None:
            self._poll.unregister(stream)
            del self._sinks[stream]

    def _write(self, stream: IO[bytes]) -> None:
        # A program need not read all its input.
        with suppress(BrokenPipeError):
            self._unsent = self._unsent[stream.write(self._unsent[:_CHUNK_BYTES]) or 0 :]
            if self._unsent:
                return
        self._poll.unregister(stream)
        stream.close()
