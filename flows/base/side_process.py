"""Doing long computations in another process. A thread would hold Python's lock, and slow every request."""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from flows.base.errors import UnreachableError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# A source up to this size is usually read sooner than a process starts.
LARGE_BYTES = 256 * 1024

_IDLE_SECONDS = 30
_is_side_process = False


class SideProcess:
    """A process that takes one call at a time. It starts on demand, and ends when idle or when its parent has gone."""

    def __init__(self, setting_up: str = "pass") -> None:
        self._command = [sys.executable, "-P", "-c", f"{setting_up}; from {__name__} import serve; serve()"]
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle_timer: threading.Timer | None = None

    def call(self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        """The function, its arguments and what it returns or raises must all be fit to pickle."""
        if _is_side_process:
            return function(*args, **kwargs)
        with self._lock:
            try:
                has_raised, answer = self._ask(pickle.dumps((function, args, kwargs)))
            except (BrokenPipeError, EOFError, pickle.UnpicklingError):
                self._end()
                raise UnreachableError("The process that reads large flows ended before it answered.") from None
            if self._idle_timer:
                self._idle_timer.cancel()
            self._idle_timer = threading.Timer(_IDLE_SECONDS, self._end)
            self._idle_timer.daemon = True
            self._idle_timer.start()
        if has_raised:
            raise answer
        result: Result = answer
        return result

    def _ask(self, question: bytes) -> Any:
        if not self._process or self._process.poll() is not None:
            self._end()
            # The process gets its own session, so that Ctrl-C leaves it to serve through a drain.
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, start_new_session=True)
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(question)
        self._process.stdin.flush()
        # From a pipe, the answer comes in pieces, between which other threads can run.
        return pickle.load(self._process.stdout)

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with suppress(BrokenPipeError), process:
                    process.kill()


def serve() -> None:
    global _is_side_process
    _is_side_process = True
    os.nice(5)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, args, kwargs = pickle.load(sys.stdin.buffer)
            try:
                answer = False, function(*args, **kwargs)
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = True, error
            sys.stdout.buffer.write(pickle.dumps(answer))
            sys.stdout.buffer.flush()
    os._exit(os.EX_OK)
