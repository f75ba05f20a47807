"""Stopping a step that goes on writing to a disk which is down to its reserve."""

import errno
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from executions.content.folders import statuses_under
from executions.engine.result import Failure
from executions.worker.programs.confinement import Child
from executions.worker.programs.job import Job
from executions.worker.programs.processes import PROC
from executions.worker.programs.scratch import scratch_path
from flows.base.disk import MIB, WAYS_TO_MAKE_ROOM, Disk, disk_at, in_mib

WAY_OUT = f"It is not tried again by itself. {WAYS_TO_MAKE_ROOM}"

_BLOCK_BYTES = 512
# File systems stamp files by a coarse clock.
_STAMP_SECONDS = 0.02


class DiskWatch:
    """Checks the disk while a step runs. While there is room, a check costs a `statvfs` for each folder.

    Once there is not, a step counts as writing if both its files and its processes show it. Its files alone would not
    do, since the steps of an execution share /flow. Nor would its processes, whose count includes pipes.
    """

    def __init__(self, job: Job, child: Child) -> None:
        self._job, self._child = job, child
        self._began = time.time()
        # When there last was room, and what the step's processes had written by the first look without it.
        self._had_room_at = self._began
        self._written_before: int | None = 0
        self._free_before = -1

    def check(self) -> Failure | None:
        if not (low := self._low_places()):
            self._had_room_at, self._written_before = time.time(), None
            return None
        disk = min(low.values(), key=lambda each: each.free)
        # Finding processes takes time, which is saved while nothing on the disk changes.
        if disk.free == self._free_before and not disk.is_full:
            return None
        self._free_before = disk.free
        pids = self._child.pids()
        # A container's processes are not among them.
        if self._job.program.image is None and (written := _bytes_written(pids)) is not None:
            if self._written_before is None:
                self._written_before = written
            if written - self._written_before < _allowance(disk):
                return None
        if not _has_written(low, pids, self._had_room_at, _allowance(disk)):
            return None
        return Failure(f"Stopped, since it was writing while {_shortage(disk)} {WAY_OUT}", retryable=False)

    def explained(self, failure: Failure, last_words: str) -> Failure | None:
        """Explain the failure of a step that filled the disk between two checks. None if that was not the cause."""
        if not (low := self._low_places()):
            return None
        disk = min(low.values(), key=lambda each: each.free)
        says_so = os.strerror(errno.ENOSPC) in last_words
        if not (says_so or (disk.is_full and _has_written(low, (), self._began, _allowance(disk)))):
            return None
        return Failure(f"{failure.reason} It was writing while {_shortage(disk)} {WAY_OUT}", retryable=False)

    def _low_places(self) -> dict[Path, Disk]:
        job, low = self._job, {}
        writable = (mount.source for mount in job.all_mounts if not mount.read_only)
        for place in (job.folder, scratch_path(job.key), job.log, *writable):
            # The log is made when the step first prints.
            with suppress(OSError):
                if (disk := disk_at(place)).is_low:
                    low[place] = disk
        return low


def _allowance(disk: Disk) -> int:
    """How much a step may still write to a full disk: a few lines of log, and a small file."""
    return min(MIB, disk.headroom // 8)


def _shortage(disk: Disk) -> str:
    return (
        f"the disk was nearly full: {in_mib(disk.free)} were free, and Sayso keeps {in_mib(disk.reserve)} in reserve."
    )


def _bytes_written(pids: Iterable[int]) -> int | None:
    """What the processes and their ended children have written. None where the system does not tell."""
    counts = []
    for pid in pids:
        try:
            fields = dict(line.split(b": ") for line in (PROC / str(pid) / "io").read_bytes().splitlines())
        except (FileNotFoundError, ProcessLookupError):
            continue
        except PermissionError:
            # A process that is ending has no command line any more, and its files in /proc have become root's.
            with suppress(OSError):
                if (PROC / str(pid) / "cmdline").read_bytes():
                    return None
            continue
        # The first counter leaves out mapped files, and the second file systems in memory.
        counts.append(max(int(fields[b"wchar"]), int(fields[b"write_bytes"])))
    return sum(counts) if counts else None


def _has_written(places: Iterable[Path], pids: Iterable[int], since: float, size: int) -> bool:
    devices, changed = set(), 0
    for place in places:
        with suppress(OSError):
            devices.add(place.stat().st_dev)
    for status in _files(places, pids):
        if status.st_dev in devices and status.st_ctime >= since - _STAMP_SECONDS:
            changed += status.st_blocks * _BLOCK_BYTES
            if changed >= size:
                return True
    return False


def _files(places: Iterable[Path], pids: Iterable[int]) -> Iterator[os.stat_result]:
    """The step's files, first those open for writing, which may have no name. No link in a folder is followed."""
    for pid in pids:
        with suppress(OSError):
            for link in (PROC / str(pid) / "fd").iterdir():
                if link.lstat().st_mode & stat.S_IWUSR and stat.S_ISREG((status := link.stat()).st_mode):
                    yield status
    for place in places:
        yield from statuses_under(place)
