"""A cgroup for each step, beneath the server's own, where that has been delegated to it."""

import errno
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from executions.worker.programs.job import Limits
from executions.worker.programs.processes import PROC, descendants

MOUNT = Path("/sys/fs/cgroup")
_CONTROLLERS = ("memory", "pids")
# A group that hands its controllers down may hold no process itself.
_SERVER = "server"
_REMOVAL_SECONDS = 2
_setting_up = threading.Lock()


def machine_memory() -> int:
    """The memory that the server and its steps share, which in a container is less than the host has."""
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    own = own_group() or MOUNT
    files = [group / "memory.max" for group in (own, *own.parents) if group.is_relative_to(MOUNT)]
    for file in (*files, MOUNT / "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            sizes.append(int(file.read_text()))
    return min(sizes)


def delegated_group() -> Path | None:
    """This process's group, if it may divide that. Changes nothing."""
    if not (own := own_group()):
        return None
    with suppress(OSError):
        is_capable = set(_CONTROLLERS) <= set((own / "cgroup.controllers").read_text().split())
        # Root may write any group, so it goes by the mark that systemd leaves.
        is_ours = own.stat().st_uid == os.geteuid() if os.geteuid() else "trusted.delegate" in os.listxattr(own)
        # A terminal's group is its user's too, and holds other programs.
        if is_capable and is_ours and set(_members(own)) <= {os.getpid(), *descendants(os.getpid())}:
            return own
    return None


def step_group(key: str) -> Path | None:
    """The path of an attempt's cgroup, if steps get cgroups here."""
    parent = claim_group()
    return parent / f"step-{key}" if parent else None


def claim_group() -> Path | None:
    """Make room for steps in the delegated group, once. A server does it at its start, before a helper can stray."""
    with _setting_up:
        return _divided_group()


@contextmanager
def made(group: Path, limits: Limits) -> Iterator[None]:
    group.mkdir(exist_ok=True)
    try:
        (group / "memory.max").write_text(str(limits.memory_bytes))
        (group / "memory.oom.group").write_text("1")
        (group / "pids.max").write_text(str(limits.processes))
        if (swap := group / "memory.swap.max").exists():
            swap.write_text("0")
        yield
    finally:
        _remove(group)


def count(group: Path, file: str, event: str) -> int:
    return int(dict(line.split() for line in (group / file).read_text().splitlines())[event])


def own_group() -> Path | None:
    with suppress(OSError):
        for line in (PROC / "self/cgroup").read_text().splitlines():
            if line.startswith("0::"):
                return MOUNT / line.removeprefix("0::/")
    return None


def _members(group: Path) -> list[int]:
    return [int(pid) for pid in (group / "cgroup.procs").read_text().split()]


@cache
def _divided_group() -> Path | None:
    if not (own := delegated_group()):
        return None
    try:
        (own / _SERVER).mkdir(exist_ok=True)
        # A process may fork before it is moved.
        for _ in range(10):
            for pid in _members(own):
                with suppress(ProcessLookupError):
                    (own / _SERVER / "cgroup.procs").write_text(str(pid))
        (own / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in _CONTROLLERS))
    except OSError:
        return None
    return own


def _remove(group: Path) -> None:
    """Remove a group. One that cannot be removed goes when the service stops."""
    deadline = time.monotonic() + _REMOVAL_SECONDS
    while time.monotonic() < deadline:
        try:
            return group.rmdir()
        except OSError as error:
            if error.errno != errno.EBUSY:
                return None
        with suppress(OSError):
            (group / "cgroup.kill").write_text("1")
        time.sleep(0.001)
    return None
