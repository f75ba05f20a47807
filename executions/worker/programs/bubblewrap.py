"""Running a step in namespaces of its own, through bubblewrap."""

import math
import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path

from executions.engine.result import Failure
from executions.worker.programs.command import Surroundings, build_command
from executions.worker.programs.confinement import (
    NAP,
    OTHERS_REMAIN,
    Child,
    Confinement,
    check_mount_paths,
    clean_environment,
    lingering,
    server_path,
    shell_failure,
    succeeds,
)
from executions.worker.programs.etc_copy import ETC, Copier, Copy
from executions.worker.programs.filling import FLOW
from executions.worker.programs.job import Job
from executions.worker.programs.limits import kernels_uptime
from executions.worker.programs.network.access import Link, proxy_variables
from executions.worker.programs.network.namespace import bubblewrap_maker
from executions.worker.programs.network.pasta import HOSTS_RESOLV_CONF
from executions.worker.programs.processes import (
    Process,
    descendants,
    kill_and_wait,
    only_child,
    send_signal,
    terminate_groups,
)
from executions.worker.programs.scratch import MOUNT_POINT, TMP, scratch_path
from executions.worker.programs.view import HINT, View, build_view
from executions.worker.programs.waiting_shell import Recipe, starting_variables

_ROOT = Path("/")
_ISOLATION = (
    *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"),
)
# Root needs no capability to change the kernel's settings under /proc/sys.
_KERNEL_FOLDERS = ("--dev", "/dev", "--proc", "/proc", *(("--remount-ro", "/proc") if os.geteuid() == 0 else ()))
# Bubblewrap's own first process is killed as soon as the program exits. After SIGUSR2, this one waits for the rest.
_FIRST_PROCESS = "trap sayso_stopping=1 USR2; " + lingering(
    f'while [ "$sayso_stopping" ] && {OTHERS_REMAIN}; do {NAP}; done'
)


@cache
def find_bubblewrap() -> str | None:
    """Return bubblewrap's path, if it is installed and the system lets it make namespaces."""
    bwrap = shutil.which("bwrap")
    return bwrap if bwrap and succeeds([*bare_command(bwrap), "/bin/sh", "-c", ":"]) else None


def bare_command(bwrap: str) -> list[str]:
    """The command for a sandbox with nothing of a step in it. A program is to be appended."""
    return [bwrap, *_ISOLATION, *_view_options(build_view((), ())), *_KERNEL_FOLDERS, "--"]


class Bubblewrap(Confinement):
    kind = "bubblewrap"

    def __init__(self, job: Job, view: View, bwrap: str) -> None:
        check_mount_paths(job)
        env = clean_environment(MOUNT_POINT) | {"PATH": server_path()} | proxy_variables(job)
        self.job = job
        self.command = build_command(job, Surroundings.mounted(env, view.find_program))
        self._view = view
        self._bwrap = bwrap

    @contextmanager
    def start(self, deadline: float = math.inf) -> Iterator[Child]:
        job = self.job
        with self.network.opened(partial(bubblewrap_maker, self._bwrap)) as link:
            # The copy lasts for as long as this name does.
            etc = self._etc_copy()
            recipe_for = partial(self._recipe, link, etc)
            with self.standby.shell(recipe_for, scratch_path(job.key)) as shell:
                shell.wait_until_ready()
                first = only_child(shell.process.pid)
                self.run_in(shell, first, deadline, kernels_uptime)
                # These are made for one attempt, and would be of no use to the next.
                if job.is_followed and not (job.all_mounts or link.resolv_conf or proxy_variables(job)):
                    self.standby.prepare(recipe_for)
                yield _Sandbox(shell.process, first, self.command.argv[0])

    def _etc_copy(self) -> Copy | None:
        """A drive needs a place to be mounted, which the copy lacks."""
        copier = _copier_for(self._view)
        is_in_the_way = any(Path(mount.path).is_relative_to(ETC) for mount in self.job.mounts)
        return copier.current() if copier and not is_in_the_way else None

    def _recipe(self, link: Link, etc: Copy | None, scratch: Path) -> Recipe:
        entering = link.namespace.entering_prefix() if link.namespace else ()
        return Recipe(
            prefix=(*entering, self._bwrap, *self._options(link, etc, scratch), "--"),
            env=starting_variables(self.command),
            cwd=_ROOT,
            drive=self.job.folder.stat().st_ino,
            is_agent=self.command.prompt is not None,
            runs=_FIRST_PROCESS,
            folders=(f"{scratch}/{TMP}",),
        )

    def _options(self, link: Link, etc: Copy | None, scratch: Path) -> Iterator[str]:
        yield from _ISOLATION
        if not (link.namespace or link.is_hosts):
            yield "--unshare-net"
        elif link.namespace and link.namespace.user_path:
            # Bubblewrap starts as root of the network's user namespace, which the step must not be.
            yield from ("--unshare-user", "--uid", str(os.geteuid()), "--gid", str(os.getegid()))
        # First, so that it hides no readable path that lies under /tmp.
        yield from ("--bind", f"{scratch}/{TMP}", "/tmp")
        yield from _view_options(self._view, etc and etc.folder)
        if link.resolv_conf:
            yield from ("--ro-bind", str(link.resolv_conf), os.path.realpath(HOSTS_RESOLV_CONF))
        yield from _KERNEL_FOLDERS
        yield from ("--bind", str(scratch), MOUNT_POINT, "--bind", str(self.job.folder), FLOW, "--chdir", FLOW)
        for mount in self.job.all_mounts:
            yield from ("--ro-bind" if mount.read_only else "--bind", str(mount.source), mount.path)
        yield from ("--remount-ro", "/")


@lru_cache(maxsize=8)
def _copier_for(view: View) -> Copier | None:
    """Only the system's own settings are copied. What an operator adds under /etc may be large, or secret."""
    etc = view.split_at(ETC)[0]
    return Copier(etc) if etc == build_view((), ()).split_at(ETC)[0] else None


@lru_cache(maxsize=8)
def _view_options(view: View, etc_copy: Path | None = None) -> tuple[str, ...]:
    options = []
    if etc_copy:
        options, view = ["--ro-bind", str(etc_copy), ETC], view.split_at(ETC)[1]
    for tree in view.trees:
        options += ["--ro-bind-try", tree, tree]
    for link, target in view.links.items():
        options += ["--symlink", target, link]
    return tuple(options)


class _Sandbox(Child):
    """Bubblewrap forks the namespace's first process, which forks the program. When the first ends, all do."""

    def __init__(self, process: Process, first: int, name: str) -> None:
        super().__init__(process)
        self._first = first
        self._name = name

    def terminate(self) -> None:
        """Bubblewrap passes no signal on. Before the program has started, there is nothing to be gentle with."""
        if others := descendants(self._first):
            send_signal(self._first, signal.SIGUSR2)
            terminate_groups(others)
        else:
            self.process.kill()

    def end(self) -> None:
        # Unless it was killed, bubblewrap exits only after the first process.
        if (code := self.process.poll()) is None or code < 0:
            kill_and_wait(self._first)
        self.process.kill()
        self.process.wait()

    def failure(self, last_words: str) -> Failure:
        return shell_failure(self._name, self.process.returncode, last_words, HINT)
