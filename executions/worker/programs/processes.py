"""Finding, killing and waiting for processes."""

import errno
import math
import os
import select
import signal
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, Protocol

PROC = Path("/proc")
# A process stuck in the kernel, on a dead network mount say, must not hold a worker for ever.
_DEATH_SECONDS = 10
_EXEC_MILLISECONDS = 20
_MOMENT_SECONDS = 0.1
_FEW_PIDS = 100
_PAGE_BYTES = 4096
_STATE, _PARENT, _FLAGS, _START_TICK = 0, 1, 6, 19
_FORKED_WITHOUT_EXEC = 0x40


class Process(Protocol):
    """What is used of a `subprocess.Popen`."""

    pid: int
    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    stderr: IO[bytes] | None

    @property
    def returncode(self) -> int | None: ...

    def poll(self) -> int | None: ...

    def wait(self, timeout: float | None = None) -> int: ...

    def send_signal(self, number: int, /) -> None: ...

    def kill(self) -> None: ...


def read_proc(name: str) -> bytes:
    """Read a file of /proc that fits one page, in a fifth of the time that pathlib takes."""
    descriptor = os.open(f"{PROC}/{name}", os.O_RDONLY)
    try:
        return os.read(descriptor, _PAGE_BYTES)
    finally:
        os.close(descriptor)


def hosts_uptime() -> float:
    return float(read_proc("uptime").split()[0])


def is_readable(descriptor: int, seconds: float | None) -> bool:
    """Wait that long for it. Unlike `select.select`, this takes a descriptor above 1,024."""
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(None if seconds is None else seconds * 1000))


@contextmanager
def exit_descriptor(process: Process) -> Iterator[int]:
    """A descriptor that becomes readable when the process ends."""
    descriptor = _pidfd(process.pid)
    if descriptor is None:
        descriptor, writer = os.pipe()
        threading.Thread(target=_close_on_exit, args=(process, writer), daemon=True).start()
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def send_signal(pid: int, number: signal.Signals) -> None:
    """Signal a process or, with a negative id, a group, unless it is gone or out of reach."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def terminate_groups(pids: Iterable[int]) -> None:
    """Send SIGTERM once to each process's group, since a process that is being forked cannot slip past that."""
    groups = []
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            groups.append(os.getpgid(pid))
    for group in dict.fromkeys(groups):
        send_signal(-group, signal.SIGTERM)


def group_exists(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def kill_and_wait(pid: int) -> None:
    """End a process that need not be a child of this one."""
    descriptor = _pidfd(pid)
    send_signal(pid, signal.SIGKILL)
    if descriptor is not None:
        is_readable(descriptor, _DEATH_SECONDS)
        os.close(descriptor)


def listed_pids() -> set[int]:
    """The processes in /proc; none on a system without it."""
    try:
        return {int(name) for name in os.listdir(PROC) if name.isdigit()}  # noqa: PTH208 (iterdir is far slower)
    except FileNotFoundError:
        return set()


class Moment(NamedTuple):
    # On the monotonic clock.
    time: float
    # The id that was given out last, where the system tells.
    last_pid: int | None

    @classmethod
    def now(cls) -> "Moment":
        try:
            return cls(time.monotonic(), int(read_proc("sys/kernel/ns_last_pid")))
        except OSError:
            return cls(time.monotonic(), None)


def pids_since(earlier: Moment) -> set[int]:
    """At least every process that was made since then."""
    # Ids are given out in order, and cannot go all the way round in a moment. Listing /proc takes far longer.
    now, first = Moment.now(), earlier.last_pid
    if first and now.last_pid and now.time - earlier.time < _MOMENT_SECONDS and 0 <= now.last_pid - first < _FEW_PIDS:
        # An id is given out a little before its process can be seen, and must not count as examined until then.
        return {pid for pid in range(first + 1, now.last_pid + 1) if session_of(pid) is not None}
    tick = int(earlier.time * os.sysconf("SC_CLK_TCK"))
    return {pid for pid in listed_pids() if _start_tick(pid) >= tick}


def session_of(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except (ProcessLookupError, PermissionError):
        return None


def descendants(ancestor: int) -> list[int]:
    """List a process's descendants, parents before their children."""
    children = defaultdict(list)
    for pid in listed_pids():
        if fields := _stat(pid):
            children[int(fields[_PARENT])].append(pid)
    found = children.pop(ancestor, [])
    for pid in found:
        found.extend(children.pop(pid, ()))
    return found


def family(ancestor: int) -> list[int]:
    """A process and its descendants, without reading all of /proc. One whose sibling ends meanwhile can be missed."""
    if not (PROC / "thread-self/children").exists():
        return [ancestor, *descendants(ancestor)]
    found = [ancestor]
    for pid in found:
        with suppress(OSError):
            for thread in (PROC / f"{pid}/task").iterdir():
                with suppress(OSError):
                    found += map(int, (thread / "children").read_bytes().split())
    return list(dict.fromkeys(found))


def only_child(pid: int) -> int:
    try:
        children = [int(child) for child in read_proc(f"{pid}/task/{pid}/children").split()]
    except FileNotFoundError:
        children = descendants(pid)
    if not children:
        raise ProcessLookupError(errno.ESRCH, os.strerror(errno.ESRCH))
    return children[0]


def age_of_fork(pid: int) -> float:
    """For how many seconds a process has been a copy of its parent. Infinite once it runs a program of its own."""
    fields = _stat(pid)
    if not (fields and int(fields[_FLAGS]) & _FORKED_WITHOUT_EXEC):
        return math.inf
    return hosts_uptime() - int(fields[_START_TICK]) / os.sysconf("SC_CLK_TCK")


def is_alive(pid: int) -> bool:
    """Whether a process is alive. A zombie is not, and stays for good where nothing collects orphans."""
    fields = _stat(pid)
    return bool(fields) and fields[_STATE] != b"Z"


def has_variable(pid: int, assignment: str) -> bool:
    for _ in range(_EXEC_MILLISECONDS):
        try:
            with open(f"{PROC}/{pid}/environ", "rb", buffering=0) as file:  # noqa: PTH123 (twice as quick)
                environment = file.readall()
            if environment:
                return assignment.encode() in environment.split(b"\0")
            (PROC / str(pid) / "exe").readlink()
        except OSError:
            return False
        # A live process shows no environment for a moment in the middle of `exec`.
        time.sleep(0.001)
    return False


def pids_with_variable(assignment: str) -> list[int]:
    if pids := listed_pids():
        return [pid for pid in pids if has_variable(pid, assignment)]
    listing = subprocess.run(["ps", "axeww", "-o", "pid=,command="], capture_output=True, check=False).stdout
    return [int(words[0]) for words in map(bytes.split, listing.splitlines()) if assignment.encode() in words]


def _start_tick(pid: int) -> int:
    fields = _stat(pid)
    return int(fields[_START_TICK]) if fields else -1


def _stat(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat that follow the name; none if the process is gone."""
    try:
        return read_proc(f"{pid}/stat").rpartition(b")")[2].split()
    except OSError:
        return []


def _pidfd(pid: int) -> int | None:
    """Open a pidfd. None if the process is gone, and on systems without pidfds, such as macOS."""
    try:
        return os.pidfd_open(pid)
    except (AttributeError, OSError):
        return None


def _close_on_exit(process: Process, descriptor: int) -> None:
    process.wait()
    os.close(descriptor)
