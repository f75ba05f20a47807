"""Holding a running step to its limits on memory and processes: by a cgroup, or else by measuring it in /proc."""

import math
import os
import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from executions.content.folders import statuses_under
from executions.engine.result import Failure
from executions.worker.programs import cgroups
from executions.worker.programs.confinement import Child, Confinement
from executions.worker.programs.processes import PROC, age_of_fork
from executions.worker.programs.reasons import MACHINE_OUT_OF_MEMORY, out_of_memory, too_many_processes
from executions.worker.programs.scratch import scratch_path

# The next check comes before a step that takes memory this fast could reach its limit.
_BYTES_A_SECOND = 4 * 2**30
_LONGEST_PAUSE_SECONDS = 0.2
_ASKING_SECONDS = 0.05

_KIB = 1024
_BLOCK_BYTES = 512
_FIGURE = re.compile(rb"^(\w+):\s+(\d+)", re.MULTILINE)
_TMPFS = re.compile(rb"^\d+ \d+ (\d+):(\d+) \S+ (\S+) .* - tmpfs ", re.MULTILINE)
_ESCAPE = re.compile(rb"\\([0-7]{3})")
# Between `vfork` and `exec`, a child shows all its parent's memory as its own.
_VFORK_SECONDS = 0.3


class Limiter:
    def __init__(self, confinement: Confinement, child: Child) -> None:
        self._confinement = confinement
        self._child = child
        self._limits = confinement.job.limits
        self._group = confinement.cgroup()
        self._breach: Failure | None = None
        self._look_at = 0.0

    def check(self) -> Failure | None:
        """Return the failure if the step is over a limit. A supervisor calls this repeatedly."""
        if self._group:
            return self.breach()
        if not (self._breach or self._confinement.is_limited_by_engine) and time.monotonic() >= self._look_at:
            self._measure()
        return self._breach

    def breach(self) -> Failure | None:
        """The limit that the step has met, if any. It can be asked after the step's end."""
        if self._group and not self._breach:
            if cgroups.count(self._group, "memory.events", "oom_kill"):
                is_own = cgroups.count(self._group, "memory.events", "oom")
                self._breach = out_of_memory(self._limits) if is_own else MACHINE_OUT_OF_MEMORY
            elif cgroups.count(self._group, "pids.events", "max"):
                self._breach = too_many_processes(self._limits)
        return self._breach

    @contextmanager
    def watching(self) -> Iterator[None]:
        """For a program that has no supervisor: ask from a thread, and end the program at a breach."""
        is_over = threading.Event()

        def watch() -> None:
            while not is_over.wait(_ASKING_SECONDS):
                if self.check():
                    self._child.end()
                    return

        thread = threading.Thread(target=watch, name="limiter", daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()

    def _measure(self) -> None:
        limits = self._limits
        usage = measure(self._child.pids(), scratch_path(self._confinement.job.key), exact_above=limits.memory_bytes)
        if usage.memory_bytes > limits.memory_bytes:
            self._breach = out_of_memory(limits)
        elif usage.processes > limits.processes:
            self._breach = too_many_processes(limits)
        room = limits.memory_bytes - usage.memory_bytes
        self._look_at = time.monotonic() + min(room / _BYTES_A_SECOND, _LONGEST_PAUSE_SECONDS)


@contextmanager
def start_limited(confinement: Confinement, deadline: float = math.inf) -> Iterator[tuple[Child, Limiter]]:
    group = confinement.cgroup()
    with cgroups.made(group, confinement.job.limits) if group else nullcontext(), confinement.start(deadline) as child:
        yield child, Limiter(confinement, child)


@dataclass(frozen=True, slots=True)
class ResourceUsage:
    memory_bytes: int
    # Threads count, as they do for the kernel.
    processes: int


def measure(pids: Sequence[int], scratch: Path, exact_above: int) -> ResourceUsage:
    """Memory is what the kernel cannot drop, so cached and mapped files of a disk are left out.

    A page that processes share is counted for each, which is quick, unless that comes to more than `exact_above`.
    """
    statuses = {pid: _figures(pid, "status") for pid in pids}
    files = _files_in_memory(pids, scratch)
    sizes = {pid: _resident(status) for pid, status in statuses.items()}
    memory = _total(list(sizes.values()), files)
    if memory > exact_above:
        largest = max((_total([size], files) for size in sizes.values()), default=files)
        # Shares grow as other processes end, so one pass can count a page more than once.
        passes = (_total(_shares(sizes), files) for _ in range(2))
        memory = largest if largest > exact_above else min(passes)
    return ResourceUsage(memory, sum(status.get(b"Threads", 0) for status in statuses.values()))


def _total(sizes: Sequence[tuple[int, int]], files: int) -> int:
    """Add up the processes' memory and the files in memory. Mapped shared memory is mostly those same files."""
    return sum(private for private, _ in sizes) + max(sum(shared for _, shared in sizes), files)


def _resident(status: dict[bytes, int]) -> tuple[int, int]:
    return (status.get(b"RssAnon", 0) + status.get(b"VmSwap", 0)) * _KIB, status.get(b"RssShmem", 0) * _KIB


def _shares(sizes: dict[int, tuple[int, int]]) -> list[tuple[int, int]]:
    shares = {}
    for pid in sizes:
        if age_of_fork(pid) < _VFORK_SECONDS:
            continue
        if b"Pss_Anon" in (rollup := _figures(pid, "smaps_rollup")):
            shares[pid] = (rollup[b"Pss_Anon"] + rollup[b"SwapPss"]) * _KIB, rollup[b"Pss_Shmem"] * _KIB
        else:
            # A process can close its maps to others, but not its status.
            shares[pid] = _resident(_figures(pid, "status"))
    return [share for pid, share in shares.items() if b"RssAnon" in _figures(pid, "status")]


def _figures(pid: int, file: str) -> dict[bytes, int]:
    """Read the numbers in a process's /proc file. There are none if the process is gone."""
    with suppress(OSError), open(f"{PROC}/{pid}/{file}", "rb", buffering=0) as text:  # noqa: PTH123 (twice as quick)
        return {name: int(number) for name, number in _FIGURE.findall(text.readall())}
    return {}


def _files_in_memory(pids: Sequence[int], scratch: Path) -> int:
    """The step's own tmpfs mounts, the memory files that it has open, and its scratch folder if that is on a tmpfs."""
    of_the_host = _tmpfs_mounts(os.getpid())
    used: dict[int, int] = {}
    for pid in _one_per_namespace(pids):
        for device, path in _tmpfs_mounts(pid).items():
            with suppress(OSError):
                if device not in of_the_host and path.stat().st_dev == device:
                    room = os.statvfs(path)
                    used[device] = (room.f_blocks - room.f_bfree) * room.f_frsize
    files = [status for pid in pids for status in _open_memory_files(pid) if status.st_dev not in used]
    with suppress(OSError):
        if scratch.stat().st_dev in of_the_host:
            files += statuses_under(scratch)
    return sum(used.values()) + sum({(f.st_dev, f.st_ino): f.st_blocks * _BLOCK_BYTES for f in files}.values())


def _one_per_namespace(pids: Sequence[int]) -> list[int]:
    found = {}
    for pid in (*pids, os.getpid()):
        with suppress(OSError):
            found[os.readlink(f"{PROC}/{pid}/ns/mnt")] = pid  # noqa: PTH115
    return [pid for pid in found.values() if pid != os.getpid()]


def _tmpfs_mounts(pid: int) -> dict[int, Path]:
    mounts: dict[int, Path] = {}
    with suppress(OSError):
        for major, minor, escaped in _TMPFS.findall((PROC / str(pid) / "mountinfo").read_bytes()):
            point = os.fsdecode(_ESCAPE.sub(lambda octal: bytes([int(octal[1], 8)]), escaped))
            mounts.setdefault(os.makedev(int(major), int(minor)), Path(f"{PROC}/{pid}/root{point}"))
    return mounts


def _open_memory_files(pid: int) -> Iterator[os.stat_result]:
    with suppress(OSError), os.scandir(f"{PROC}/{pid}/fd") as links:
        for link in links:
            with suppress(OSError):
                if os.readlink(link).startswith(("/memfd:", "/dev/shm/")):  # noqa: PTH115
                    yield link.stat()
