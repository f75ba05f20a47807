"""The server's side of `forker.py`: starting a helper, and treating a copy of it as a process of its own."""

import errno
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from executions.worker.programs.processes import is_readable
from executions.worker.programs.waiting_shell import SandboxError

_NUMBER = struct.Struct("i")
# The folder is added last, so that none of its modules hides one of Python's.
_SERVE = "import sys; sys.path += sys.argv[2:]; __import__('forker').serve(__import__(sys.argv[1]).main)"


class Forker:
    """Starts the helper when it is first needed, and again if it has died."""

    def __init__(self, program: Path, prefix: Sequence[str] = ()) -> None:
        folders = map(str, (program.parent, Path(__file__).parent))
        self._argv = (*prefix, sys.executable, "-I", "-S", "-c", _SERVE, program.stem, *folders)
        # A container engine needs the server's settings.
        self._env: dict[str, str] | None = None if prefix else {}
        self._lock = threading.Lock()
        self._helper: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def fork(self, descriptors: Sequence[int]) -> None:
        with self._lock:
            if self._helper and self._helper[0].poll() is None:
                socket.send_fds(self._helper[1], [b"!"], descriptors)
                return
            self.close()
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs, ExitStack() as on_error:
                on_error.enter_context(ours)
                socket.send_fds(ours, [b"!"], descriptors)
                self._helper = self._start(theirs.fileno()), ours
                on_error.pop_all()

    def _start(self, requests: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self._argv,
            env=self._env,
            cwd="/",
            stdin=requests,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def close(self) -> None:
        if self._helper:
            (process, requests), self._helper = self._helper, None
            requests.close()
            with process:
                process.kill()

    def last_words(self) -> bytes:
        """What the helper has printed, which is why it could not start."""
        with self._lock:
            if not (self._helper and (errors := self._helper[0].stderr)):
                return b""
            os.set_blocking(errors.fileno(), False)
            return errors.read() or b""


class Forked:
    """A copy of a helper. It is no child of the server, so it writes its id to a pipe, and later its exit code."""

    def __init__(self, forker: Forker, order: int, *, splits_errors: bool) -> None:
        self.returncode: int | None = None
        self._waiting = threading.Lock()
        with ExitStack() as kept, ExitStack() as given:

            def pipe(mode: str) -> tuple[IO[bytes], int]:
                ours, theirs = os.pipe()[:: 1 if mode == "rb" else -1]
                given.callback(os.close, theirs)
                return kept.enter_context(os.fdopen(ours, mode, buffering=0)), theirs

            self.stdin: IO[bytes] | None
            self.stdout: IO[bytes] | None
            self.stderr: IO[bytes] | None
            self.stdin, stdin = pipe("wb")
            self.stdout, stdout = pipe("rb")
            self.stderr, stderr = pipe("rb") if splits_errors else (None, stdout)
            self.reports, reports = pipe("rb")
            forker.fork((stdin, stdout, stderr, order, reports))
            given.close()
            if (pid := self._report()) is None:
                raise SandboxError(errno.EAGAIN, "The sandbox could not start, since its process could not be made.")
            self.pid = pid
            self._handle = os.pidfd_open(pid)
            kept.callback(os.close, self._handle)
            self.close = kept.pop_all().close

    def poll(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)
        return None

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None and not is_readable(self._handle, timeout):
            raise subprocess.TimeoutExpired(str(self.pid), timeout or 0)
        with self._waiting:
            if self.returncode is None:
                code = self._report()
                self.returncode = -signal.SIGKILL if code is None else code
            return self.returncode

    def send_signal(self, number: int, /) -> None:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._handle, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    def _report(self) -> int | None:
        data = self.reports.read(_NUMBER.size)
        return int(_NUMBER.unpack(data)[0]) if data else None
