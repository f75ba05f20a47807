"""Running a step in namespaces of its own, through bubblewrap."""

import json
import math
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import BinaryIO

from executions.engine.result import Failure
from executions.worker.runners.command import Surroundings, build_command
from executions.worker.runners.filling import FLOW
from executions.worker.runners.job import Job
from executions.worker.runners.limits import limiting_prefix
from executions.worker.runners.network.access import Link, proxy_variables
from executions.worker.runners.network.namespace import bubblewrap_maker
from executions.worker.runners.network.pasta import HOSTS_RESOLV_CONF
from executions.worker.runners.processes import descendants, kill_and_wait, send_signal, terminate_groups
from executions.worker.runners.reasons import exit_failure, last_line, start_failure
from executions.worker.runners.runner import (
    NAME,
    NAP,
    OTHERS_REMAIN,
    Child,
    Runner,
    check_mount_paths,
    clean_environment,
    handed_over,
    lingering,
    report_pipe,
    server_path,
    start_error,
    succeeds,
)
from executions.worker.runners.scratch import MOUNT_POINT, TMP, scratch_path
from executions.worker.runners.view import HINT, View, build_view

_ISOLATION = (
    *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"),
)
# Root needs no capability to change the kernel's settings under /proc/sys.
_KERNEL_FOLDERS = ("--dev", "/dev", "--proc", "/proc", *(("--remount-ro", "/proc") if os.geteuid() == 0 else ()))
_EXEC_ERROR = re.compile(r"bwrap: execvp .*: (.+)", re.DOTALL)
# Bubblewrap's own first process is killed as soon as the program exits. After SIGUSR2, this one waits for the rest.
_FIRST_PROCESS = (
    *("/bin/sh", "-c"),
    "trap sayso_stopping=1 USR2; " + lingering(f'while [ "$sayso_stopping" ] && {OTHERS_REMAIN}; do {NAP}; done'),
    NAME,
)


@cache
def find_bubblewrap() -> str | None:
    """Return bubblewrap's path, if it is installed and the system lets it make namespaces."""
    bwrap = shutil.which("bwrap")
    return bwrap if bwrap and succeeds([*bare_command(bwrap), "/bin/sh", "-c", ":"]) else None


def bare_command(bwrap: str) -> list[str]:
    """The command for a sandbox with nothing of a step in it. A program is to be appended."""
    return [bwrap, *_ISOLATION, *_view_options(build_view((), ())), *_KERNEL_FOLDERS, "--"]


class Bubblewrap(Runner):
    confinement = "bubblewrap"

    def __init__(self, job: Job, view: View, bwrap: str) -> None:
        check_mount_paths(job)
        env = clean_environment(MOUNT_POINT) | {"PATH": server_path()} | proxy_variables(job)
        self.job = job
        self.command = build_command(job, Surroundings.mounted(env, view.find_program))
        self._view = view
        self._bwrap = bwrap

    @contextmanager
    def start(self, deadline: float = math.inf) -> Iterator[Child]:
        scratch = scratch_path(self.job.key)
        (scratch / TMP).mkdir()
        # In its environment, the variables would steer bubblewrap itself; in its arguments, anyone could read them.
        variables = "".join(f"--setenv\0{name}\0{value}\0" for name, value in self.command.env.items())
        with (
            self.network.opened(partial(bubblewrap_maker, self._bwrap)) as link,
            handed_over(os.fsencode(variables)) as arguments,
            report_pipe() as (reports, writer),
        ):
            argv = [*limiting_prefix(self.job.program), *(link.namespace.entering_prefix() if link.namespace else ())]
            argv += [self._bwrap, *self._options(link)]
            argv += ["--args", str(arguments), "--json-status-fd", str(writer.fileno()), "--"]
            argv += [*_FIRST_PROCESS, *self.command.argv]
            with self.spawn(argv, {}, scratch, deadline, (arguments, writer.fileno())) as process:
                writer.close()
                yield _Sandbox(process, self, reports)

    def _options(self, link: Link) -> Iterator[str]:
        scratch = scratch_path(self.job.key)
        yield from _ISOLATION
        if not (link.namespace or link.is_hosts):
            yield "--unshare-net"
        elif link.namespace and link.namespace.user_path:
            # Bubblewrap starts as root of the network's user namespace, which the step must not be.
            yield from ("--unshare-user", "--uid", str(os.geteuid()), "--gid", str(os.getegid()))
        # First, so that it hides no readable path that lies under /tmp.
        yield from ("--bind", str(scratch / TMP), "/tmp")
        yield from _view_options(self._view)
        if link.resolv_conf:
            yield from ("--ro-bind", str(link.resolv_conf), os.path.realpath(HOSTS_RESOLV_CONF))
        yield from _KERNEL_FOLDERS
        yield from ("--bind", str(scratch), MOUNT_POINT, "--bind", str(self.job.folder), FLOW, "--chdir", FLOW)
        for mount in self.job.all_mounts:
            yield from ("--ro-bind" if mount.read_only else "--bind", str(mount.source), mount.path)
        yield from ("--remount-ro", "/")


def _view_options(view: View) -> Iterator[str]:
    for tree in view.trees:
        yield from ("--ro-bind-try", tree, tree)
    for link, target in view.links.items():
        yield from ("--symlink", target, link)


class _Sandbox(Child):
    """Bubblewrap forks the namespace's first process, which forks the program. When the first ends, all do."""

    def __init__(self, process: subprocess.Popen[bytes], runner: Runner, reports: BinaryIO) -> None:
        super().__init__(process)
        self._runner = runner
        self._reports = reports
        self._first: int | None = json.loads(reports.readline() or "{}").get("child-pid")

    def terminate(self) -> None:
        """Bubblewrap passes no signal on. Before the program has started, there is nothing to be gentle with."""
        if self._first and (others := descendants(self._first)):
            send_signal(self._first, signal.SIGUSR2)
            terminate_groups(others)
        else:
            self.process.kill()

    def end(self) -> None:
        if self._first:
            kill_and_wait(self._first)
        self.process.kill()
        self.process.wait()

    def failure(self, last_words: str) -> Failure:
        code, name = self.process.returncode, self._runner.command.argv[0]
        if cause := start_error(code, last_words):
            return start_failure(name, cause, HINT)
        if b"exit-code" in self._reports.read() or code < 0:
            return exit_failure(code)
        if error := _EXEC_ERROR.fullmatch(last_words):
            return start_failure(name, error[1], HINT)
        return Failure(f"The sandbox could not start: {last_line(last_words)}.")
