"""Running a step under Landlock, where bubblewrap cannot start."""

import marshal
import math
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from os.path import realpath
from pathlib import Path
from typing import BinaryIO

from executions.engine.result import Failure
from executions.runners.command import Surroundings, build_command
from executions.runners.job import Job, RefusalError
from executions.runners.landlock_launcher import SOCKETS_VERSION, landlock_version
from executions.runners.limits import limiting_prefix
from executions.runners.network.access import LANDLOCK_HAS_NONE, needs_namespace
from executions.runners.processes import descendants, terminate_groups
from executions.runners.reasons import exit_failure, start_failure
from executions.runners.runner import (
    Child,
    Runner,
    clean_environment,
    handed_over,
    refuse_namespaces,
    report_pipe,
    succeeds,
)
from executions.runners.scratch import TMP, scratch_path
from executions.runners.seccomp import Filter, compile_filter
from executions.runners.view import HINT, View, build_view

_LAUNCHER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("landlock_launcher.py")))
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_CLEAN_UP_SECONDS = 10

SECCOMP_FIX = "Install bubblewrap, or libseccomp 2.5 or later (the package libseccomp2) on a 64-bit system."


@cache
def landlock_works() -> bool:
    return sys.platform == "linux" and _starts(None)


def is_sealed() -> bool:
    """Whether a step can be kept from the modes of the server's files, and from its socket files."""
    return _filter() is not None


@cache
def _filter(*, network: bool = True) -> Filter | None:
    compiled = compile_filter(unix_sockets=landlock_version() >= SOCKETS_VERSION, network=network)
    return compiled if compiled and _starts(compiled) else None


def _starts(seccomp: Filter | None) -> bool:
    trial = _order(["/bin/sh", "-c", ":"], {}, build_view((), ()).trees, [], seccomp)
    with handed_over(trial) as order, report_pipe() as (_, writer):
        descriptors = (order, writer.fileno())
        return succeeds([*_LAUNCHER, *map(str, descriptors)], descriptors)


class Landlock(Runner):
    confinement = "landlock"

    def __init__(self, job: Job, view: View) -> None:
        refuse_namespaces(job, "under Landlock", can_drop_network=True)
        scratch = str(scratch_path(job.key))
        # Landlock lets a shell see a program that it may not run, and the shell would then look no further on PATH.
        env = clean_environment(scratch) | {"PATH": view.search_path(), "TMPDIR": f"{scratch}/{TMP}"}
        # Git gives up if /etc/gitconfig is there and may not be read.
        env["GIT_CONFIG_NOSYSTEM"] = "1"
        self.job = job
        self.command = build_command(job, Surroundings.in_place(job, env, view.find_program))
        self._view = view
        has_network = bool(job.program.network) and not needs_namespace(job)
        self._seccomp = _filter() if has_network else _filter(network=False)
        if not (has_network or self._seccomp):
            raise RefusalError(f"Under Landlock alone, a step cannot be kept from the host's network. {SECCOMP_FIX}")

    @contextmanager
    def start(self, deadline: float = math.inf) -> Iterator[Child]:
        scratch = scratch_path(self.job.key)
        (scratch / TMP).mkdir()
        shared = self.job.all_mounts
        readable = [*self._view.trees, *(realpath(mount.source) for mount in shared if mount.read_only)]
        writable = [self.job.folder, scratch, *(mount.source for mount in shared if not mount.read_only)]
        if needs_namespace(self.job):
            self.network.problem = LANDLOCK_HAS_NONE
        work = _order(self.command.argv, self.command.env, readable, writable, self._seccomp)
        with handed_over(work) as order, report_pipe() as (reports, writer):
            descriptors = (order, writer.fileno())
            argv = [*limiting_prefix(self.job.program), *_LAUNCHER, *map(str, descriptors)]
            with self.spawn(argv, {}, self.job.folder, deadline, descriptors) as process:
                writer.close()
                yield _Launcher(process, self, reports)


def _order(
    argv: Sequence[str],
    env: Mapping[str, str],
    readable: Sequence[str],
    writable: Sequence[Path],
    seccomp: Filter | None,
) -> bytes:
    """What the launcher is to do, in the format that costs it no import."""
    return marshal.dumps(
        (
            os.getpid(),
            [os.fsencode(word) for word in argv],
            {os.fsencode(name): os.fsencode(value) for name, value in env.items()},
            [os.fsencode(path) for path in (*readable, "/proc")],
            [os.fsencode(path) for path in (*map(realpath, writable), *_DEVICES)],
            seccomp and tuple(seccomp),
        )
    )


class _Launcher(Child):
    def __init__(self, process: subprocess.Popen[bytes], runner: Runner, reports: BinaryIO) -> None:
        super().__init__(process)
        self._runner = runner
        self._reports = reports

    def program_exit(self) -> AbstractContextManager[int]:
        return nullcontext(self._reports.fileno())

    def terminate(self) -> None:
        """Before the program has started, there is nothing to be gentle with."""
        if processes := descendants(self.process.pid):
            terminate_groups(processes)
        else:
            self.process.send_signal(signal.SIGHUP)

    def end(self) -> None:
        self.process.send_signal(signal.SIGHUP)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_CLEAN_UP_SECONDS)
        self.process.kill()
        self.process.wait()

    def failure(self, last_words: str) -> Failure:
        if error_number := self._reports.read():
            return start_failure(self._runner.command.argv[0], os.strerror(int(error_number)), HINT)
        return exit_failure(self.process.returncode)
