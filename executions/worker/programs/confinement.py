"""What the ways to confine a program have in common."""

import errno
import math
import os
import re
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from executions.engine.result import Failure
from executions.worker.programs.cgroups import step_group
from executions.worker.programs.command import Command
from executions.worker.programs.filling import FLOW
from executions.worker.programs.job import SHARED, ConfinementKind, Job, RefusalError
from executions.worker.programs.limits import bind_process, bounding_script, lease_script
from executions.worker.programs.network.access import Access
from executions.worker.programs.processes import Process, exit_descriptor, family, hosts_uptime
from executions.worker.programs.reasons import exit_failure, start_failure
from executions.worker.programs.scratch import HOME, MOUNT_POINT
from executions.worker.programs.standby import Standby
from executions.worker.programs.waiting_shell import SHELL, WaitingShell

# How long a process that still holds the log, such as the filter of `exec > >(filter)`, may outlive the program.
DRAIN_SECONDS = 2
# The shell's $0, with which its own errors start.
NAME = "sayso-start"

_NAP_SECONDS = 0.02
NAP = f'PATH="$PATH:/usr/bin:/bin" sleep {_NAP_SECONDS}'
# In a process namespace, `kill -1` means every process but the first and the caller.
OTHERS_REMAIN = "kill -0 -1"

# The shell outlives a script's `kill 0`. Its own stream of errors is shut, or it would add "Killed" to the log.
_RUN = 'trap : TERM; exec 3>&2 2>/dev/null; (exec "$@" 2>&3 3>&-); code=$?'
_DRAIN = f"""
log_is_held() {{
  for file in /proc/[0-9]*/fd/*; do
    case $file in /proc/1/*|/proc/$$/*) continue;; esac
    if [ "$file" -ef /proc/$$/fd/1 ] || [ "$file" -ef /proc/$$/fd/3 ]; then return 0; fi
  done
  return 1
}}
naps={round(DRAIN_SECONDS / _NAP_SECONDS)}
while [ $((naps -= 1)) -ge 0 ] && log_is_held; do {NAP}; done
"""
# After some errors, bash adds a line that says "Success".
_START_ERROR = re.compile(rf"(?:{NAME}|{re.escape(SHELL[0])}):.*: (.+)(?:\n.*: Success)?\Z")


class Child(ABC):
    """A started step. `process` is its program, or the sandbox or engine client around that."""

    def __init__(self, process: Process) -> None:
        self.process = process

    def program_exit(self) -> AbstractContextManager[int]:
        """A descriptor that becomes readable when the step's own program has ended."""
        return exit_descriptor(self.process)

    def pids(self) -> list[int]:
        """The step's processes. Of a container that its engine limits, only the engine's client."""
        return family(self.process.pid)

    @abstractmethod
    def terminate(self) -> None:
        """Have SIGTERM reach every process of the step."""

    def is_running(self) -> bool:
        """After `terminate`, whether any process of the step is left."""
        return self.process.poll() is None

    @abstractmethod
    def end(self) -> None:
        """Kill whatever is left of the step, and wait until it is gone."""

    @abstractmethod
    def failure(self, last_words: str) -> Failure:
        """Why the process ended with a code other than 0."""


class Confinement(ABC):
    """One job, ready to start. Making one touches nothing, and raises RefusalError if the job asks too much."""

    job: Job
    command: Command
    kind: ConfinementKind
    is_limited_by_engine = False

    @cached_property
    def standby(self) -> Standby:
        """A worker that goes on to further steps sets its own."""
        return Standby()

    @cached_property
    def network(self) -> Access:
        return Access(self.job)

    def cgroup(self) -> Path | None:
        """The group that the step joins, if it gets one. It must be made before the start."""
        return step_group(self.job.key)

    @abstractmethod
    def start(self, deadline: float = math.inf) -> AbstractContextManager[Child]:
        """Start the step, once its scratch folder exists. After the `time.time()` of `deadline`, it fails instead."""

    def run_in(
        self, shell: WaitingShell, pid: int, deadline: float, uptime: Callable[[], float] = hosts_uptime
    ) -> None:
        """Put the shell, which is ready and has this id, under the step's limits, and then have it run the program."""
        group = self.cgroup()
        bind_process(pid, self.job.program, group)
        shell.run(bounding_script(self.job.limits, group) + lease_script(deadline, uptime), self.command)


def server_path() -> str:
    return os.environ.get("PATH", os.defpath)


def clean_environment(scratch_dir: str) -> dict[str, str]:
    return {"HOME": f"{scratch_dir}/{HOME}", "LANG": "C.UTF-8"}


@contextmanager
def handed_over(data: bytes) -> Iterator[int]:
    """A descriptor from which a child can read what must show neither in its arguments nor in its environment."""
    with os.fdopen(os.memfd_create("sayso"), "r+b") if sys.platform == "linux" else tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()


def succeeds(argv: Sequence[str]) -> bool:
    """Run a command to try a sandbox out, and return whether it worked."""
    try:
        subprocess.run(argv, env={}, input=b"", capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def refuse_namespaces(job: Job, situation: str, *, can_drop_network: bool = False) -> None:
    """Refuse what only bubblewrap or a container can give."""
    if job.mounts or not (job.program.network is True or can_drop_network):
        field = "datavolume_refs" if job.mounts else "list of hosts" if job.program.network else "network: false"
        raise RefusalError(f"This step's {field} needs bubblewrap or an image, and steps here run {situation}.")


def check_mount_paths(job: Job) -> None:
    """A mount inside another would be placed by following that drive's links, which steps control."""
    taken = [Path(path) for path in (FLOW, MOUNT_POINT, "/proc", "/sys", "/dev", *([SHARED] if job.supplies else []))]
    for path in (Path(mount.path) for mount in job.mounts):
        for other in taken:
            if path.is_relative_to(other) or other.is_relative_to(path):
                raise RefusalError(f"A drive cannot be mounted at {path}, which overlaps {other}.")
        taken.append(path)


def lingering(then: str = "") -> str:
    """Shell text that runs its arguments, lets the log drain, does `then`, and exits as the program did.

    It stays behind a step's program where the end of the first process would end all the others at once.
    """
    return f"{_RUN}; {OTHERS_REMAIN} || exit $code{_DRAIN}{then}\nexit $code"


def shell_failure(name: str, code: int | None, last_words: str, hint: str = "") -> Failure:
    """Why a program that a shell was to start has failed."""
    assert code is not None
    cause = start_error(code, last_words)
    return start_failure(name, cause, hint) if cause else exit_failure(code)


def start_error(code: int, last_words: str) -> str | None:
    """The system's wording of why the shell could not start the program, if that is what happened."""
    if code not in (126, 127) or not (error := _START_ERROR.search(last_words)):
        return None
    return os.strerror(errno.ENOENT) if error[1].endswith("not found") else error[1]
