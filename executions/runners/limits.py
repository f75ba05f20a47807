"""Commands that go before a program of the host, to hold it to its `requested_resources` and its lease."""

import math
import os
import random
import resource
import shutil
import time
from contextlib import suppress

from executions.runners.processes import PROC
from flows.spec.program import Program

# A shell has no clock of its own but /proc/uptime, which counts hundredths of a second. The limit is its $0.
_UNLESS_LATE = """
read -r sayso_now sayso_idle < /proc/uptime
if [ "${sayso_now%.*}${sayso_now#*.}" -lt "$0" ]; then exec "$@"; fi
echo "The program was not started, since its worker's lease had run out." >&2
exit 1
"""

# What this process was started with, and steps keep. `select` cannot wait for a descriptor above the usual 1,024.
_OPEN_FILES_OF_STEPS = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
_OPEN_FILES_OF_SELECT = 1024
_OPEN_FILES_OF_SERVER = 65_536


def raise_open_files_limit() -> None:
    """Each connection takes a descriptor. Without `prlimit`, steps would inherit the limit, so it stays low."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES_OF_SERVER if shutil.which("prlimit", path=os.defpath) else _OPEN_FILES_OF_SELECT
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def deadline_prefix(deadline: float) -> list[str]:
    """A command that becomes the next one only before this `time.time()`.

    A worker can be frozen between any check of its own and the spawn, so the new process has to look at the clock.
    """
    uptime = PROC / "uptime"
    if deadline == math.inf or not uptime.exists():
        return []
    # In this order, a freeze between the two readings makes the limit earlier.
    limit = float(uptime.read_text().split()[0]) + deadline - time.time()
    return ["/bin/sh", "-c", _UNLESS_LATE, str(max(int(limit * 100), 0))]


def limiting_prefix(program: Program) -> list[str]:
    """Commands that set the limits and then become the next one. They come with util-linux, so macOS has none."""
    prefix, limits = [], []
    if program.memory_bytes:
        # Not --as: Node and Go reserve far more address space than they use.
        limits.append(f"--data={program.memory_bytes}")
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] != _OPEN_FILES_OF_STEPS:
        limits.append(f"--nofile={_OPEN_FILES_OF_STEPS}:")
    if limits and (prlimit := shutil.which("prlimit", path=os.defpath)):
        prefix += [prlimit, *limits, "--"]
    if program.cpu_cores and (taskset := shutil.which("taskset", path=os.defpath)):
        prefix += [taskset, "--cpu-list", ",".join(map(str, _some_cores(program.cpu_cores)))]
    return prefix


def _some_cores(wanted: float) -> list[int]:
    """Drawn at random, so that steps do not all crowd the first core."""
    cores = list(os.sched_getaffinity(0))
    return random.sample(cores, min(math.ceil(wanted), len(cores)))
