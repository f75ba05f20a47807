"""Running a step as a plain child of the server."""

import math
import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from executions.engine.result import Failure
from executions.worker.programs.command import KEY_VARIABLE, Surroundings, build_command
from executions.worker.programs.confinement import (
    Child,
    Confinement,
    clean_environment,
    refuse_namespaces,
    server_path,
    shell_failure,
)
from executions.worker.programs.job import Job
from executions.worker.programs.processes import (
    Moment,
    Process,
    group_exists,
    has_variable,
    is_alive,
    kill_and_wait,
    pids_since,
    pids_with_variable,
    send_signal,
    session_of,
    terminate_groups,
)
from executions.worker.programs.scratch import scratch_path
from executions.worker.programs.waiting_shell import Recipe, open_shells, starting_variables


class Unconfined(Confinement):
    kind = "none"

    def __init__(self, job: Job, *, inherit: bool) -> None:
        refuse_namespaces(job, "with no sandbox")
        scratch = str(scratch_path(job.key))
        env = clean_environment(scratch) | {"PATH": server_path()}
        if inherit:
            env |= os.environ
        self.job = job
        self.command = build_command(job, Surroundings.in_place(job, env, shutil.which))
        # A process with no environment looks like one in the middle of `exec`, and takes long to examine.
        self._shells_env = dict(os.environ) if inherit else {"PATH": server_path()}
        self._shells_env |= starting_variables(self.command)

    @contextmanager
    def start(self, deadline: float = math.inf) -> Iterator[Child]:
        job, is_agent = self.job, self.command.prompt is not None
        recipe = Recipe(env=self._shells_env, cwd=job.folder, drive=job.folder.stat().st_ino, is_agent=is_agent)
        with self.standby.shell(lambda _: recipe, scratch_path(job.key)) as shell:
            began = Moment.now()
            self.run_in(shell, shell.process.pid, deadline)
            if job.is_followed:
                self.standby.prepare(lambda _: recipe)
            yield _Session(shell.process, self, began)


class _Session(Child):
    def __init__(self, process: Process, confinement: Confinement, began: Moment) -> None:
        super().__init__(process)
        self._job = confinement.job
        self._name = confinement.command.argv[0]
        self._began = began
        self._examined: set[int] = set()
        self._found: list[int] = []

    def pids(self) -> list[int]:
        """The step's processes, including those whose parent has gone."""
        return [self.process.pid, *filter(self._is_ours, self._later_pids())]

    def terminate(self) -> None:
        self._found += self._survivors()
        terminate_groups([self.process.pid, *self._found])

    def is_running(self) -> bool:
        if not is_alive(os.getpid()):
            # With no /proc, as on macOS, only the group can be asked.
            return group_exists(self.process.pid)
        # Not `poll`, which would free the group's id for reuse. One look can miss a process that forks and exits.
        return is_alive(self.process.pid) or self._any_alive() or self._any_alive()

    def _any_alive(self) -> bool:
        if not any(map(is_alive, self._found)):
            self._found = self._survivors()
        return bool(self._found)

    def end(self) -> None:
        send_signal(-self.process.pid, signal.SIGKILL)
        self.process.wait()
        for pid in filter(self._is_ours, self._found):
            kill_and_wait(pid)
        while survivors := self._survivors():
            for pid in survivors:
                kill_and_wait(pid)

    def failure(self, last_words: str) -> Failure:
        return shell_failure(self._name, self.process.returncode, last_words)

    def _survivors(self) -> list[int]:
        """Descendants that are still dying, or that left the process group. Only new processes need a look."""
        new = self._later_pids() - self._examined
        self._examined |= new
        return sorted(filter(self._is_ours, new))

    def _later_pids(self) -> set[int]:
        return pids_since(self._began) - {self.process.pid}

    def _is_ours(self, pid: int) -> bool:
        if (session := session_of(pid)) == self.process.pid:
            return True
        return session not in open_shells and has_variable(pid, _mark(self._job.key))


def end_processes(key: str) -> None:
    """End the processes of an attempt whose worker is gone."""
    ended: set[int] = set()
    while found := set(pids_with_variable(_mark(key))) - ended:
        for pid in found:
            # Its group also holds any children that cleared their environment.
            with suppress(ProcessLookupError):
                send_signal(-os.getpgid(pid), signal.SIGKILL)
            kill_and_wait(pid)
        ended |= found


def _mark(key: str) -> str:
    return f"{KEY_VARIABLE}={key}"
