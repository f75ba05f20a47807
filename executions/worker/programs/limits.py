"""What is done before a program of the host starts, to hold it to its limits and its lease."""

import math
import os
import random
import resource
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from executions.worker.programs.job import Limits
from executions.worker.programs.processes import PROC, hosts_uptime, read_proc
from flows.language.program import Program

# The `oom_score_adj` with which the kernel picks a step before the server, however small the step.
FIRST_TO_BE_KILLED = 1000
# What the server and other steps may start while a step runs.
_PROCESSES_OF_OTHERS = 8192

# A shell has no clock of its own but /proc/uptime, which counts hundredths of a second.
_UNLESS_LATE = """read -r sayso_now sayso_idle < /proc/uptime
if ! [ "${sayso_now%%.*}${sayso_now#*.}" -lt %d ]; then
  echo "The program was not started, since its worker's lease had run out." >&2
  exit 1
fi
"""

# What this process was started with, and steps keep. `select` cannot wait for a descriptor above the usual 1,024.
_OPEN_FILES_OF_STEPS = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
_OPEN_FILES_OF_SERVER = 65_536


def raise_open_files_limit() -> None:
    """Raise the server's limit on open files, since each connection takes one."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES_OF_SERVER
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def bind_process(pid: int, program: Program, cgroup: Path | None) -> None:
    """Bind a process that has run nothing of the step yet, and so all that follow from it."""
    with suppress(OSError):
        _write(f"{PROC}/{pid}/oom_score_adj", FIRST_TO_BE_KILLED)
    if cgroup:
        _write(f"{cgroup}/cgroup.procs", pid)
    if program.cpu_cores and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(pid, _some_cores(program.cpu_cores))


def bounding_script(limits: Limits, cgroup: Path | None) -> str:
    """Shell text for the limits that a process has to set for itself on some systems."""
    script = f"ulimit -S -n {_OPEN_FILES_OF_STEPS} 2>/dev/null\n"
    if cgroup:
        return script
    try:
        running = int(read_proc("loadavg").split()[3].partition(b"/")[2])
    except FileNotFoundError:
        return script
    # Processes can multiply between two checks. The kernel's limit counts all of the user's, and does not bind root.
    most = running + limits.processes + _PROCESSES_OF_OTHERS
    # Bash and dash name it differently, and in bash -p is something that cannot be set.
    return script + f"ulimit -u {most} 2>/dev/null || ulimit -p {most} 2>/dev/null\n"


def kernels_uptime() -> float:
    """What a newly mounted /proc shows. A container may have laid its own uptime over the server's."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def lease_script(deadline: float, uptime: Callable[[], float] = hosts_uptime) -> str:
    """Shell text that exits once this `time.time()` has passed.

    A worker can be frozen between any check of its own and the start, so the new process has to look at the clock.
    """
    if deadline == math.inf:
        return ""
    try:
        # In this order, a freeze between the two readings makes the limit earlier.
        limit = uptime() + deadline - time.time()
    except FileNotFoundError:
        return ""
    return _UNLESS_LATE % max(int(limit * 100), 0)


def _write(file: str, number: int) -> None:
    descriptor = os.open(file, os.O_WRONLY)
    try:
        os.write(descriptor, b"%d" % number)
    finally:
        os.close(descriptor)


def _some_cores(wanted: float) -> list[int]:
    """Pick cores at random, so that steps do not all crowd the first core."""
    cores = list(os.sched_getaffinity(0))
    return random.sample(cores, min(math.ceil(wanted), len(cores)))
