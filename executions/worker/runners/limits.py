"""Commands that go before a program of the host, to hold it to its `requested_resources` and its lease."""

import math
import os
import random
import resource
import shlex
import shutil
import time
from contextlib import suppress
from pathlib import Path

from executions.worker.runners.job import Limits
from executions.worker.runners.processes import PROC
from flows.language.program import Program

# The `oom_score_adj` with which the kernel picks a step before the server, however small the step.
FIRST_TO_BE_KILLED = 1000
# What the server and other steps may start while a step runs.
_PROCESSES_OF_OTHERS = 8192

# A shell has no clock of its own but /proc/uptime, which counts hundredths of a second. The limit is its $0.
_UNLESS_LATE = """
read -r sayso_now sayso_idle < /proc/uptime
if [ "${sayso_now%.*}${sayso_now#*.}" -lt "$0" ]; then exec "$@"; fi
echo "The program was not started, since its worker's lease had run out." >&2
exit 1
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


def bounding_script(limits: Limits, cgroup: Path | None) -> str:
    """Shell text that binds its process, and so all that follow from it."""
    script = f"ulimit -S -n {_OPEN_FILES_OF_STEPS} 2>/dev/null\n"
    if not (load := PROC / "loadavg").exists():
        return script
    script += f"echo {FIRST_TO_BE_KILLED} 2>/dev/null > /proc/self/oom_score_adj\n"
    if cgroup:
        return script + f"echo 0 > {shlex.quote(str(cgroup))}/cgroup.procs || exit\n"
    # Processes can multiply between two checks. The kernel's limit counts all of the user's, and does not bind root.
    most = int(load.read_text().split()[3].partition("/")[2]) + limits.processes + _PROCESSES_OF_OTHERS
    # Bash and dash name it differently, and in bash -p is something that cannot be set.
    return script + f"ulimit -u {most} 2>/dev/null || ulimit -p {most} 2>/dev/null\n"


def shell_prefix(script: str, deadline: float) -> list[str]:
    """A command that runs the script, and then becomes the next one, but only before this `time.time()`.

    A worker can be frozen between any check of its own and the spawn, so the new process has to look at the clock.
    """
    uptime = PROC / "uptime"
    if deadline == math.inf or not uptime.exists():
        return ["/bin/sh", "-c", script + 'exec "$@"', "sh"] if script else []
    # In this order, a freeze between the two readings makes the limit earlier.
    limit = float(uptime.read_text().split()[0]) + deadline - time.time()
    return ["/bin/sh", "-c", script + _UNLESS_LATE, str(max(int(limit * 100), 0))]


def limiting_prefix(program: Program) -> list[str]:
    """A command that pins itself to cores and then becomes the next one. It comes with util-linux, so not on macOS."""
    if program.cpu_cores and (taskset := shutil.which("taskset", path=os.defpath)):
        return [taskset, "--cpu-list", ",".join(map(str, _some_cores(program.cpu_cores)))]
    return []


def _some_cores(wanted: float) -> list[int]:
    """Pick cores at random, so that steps do not all crowd the first core."""
    cores = list(os.sched_getaffinity(0))
    return random.sample(cores, min(math.ceil(wanted), len(cores)))
