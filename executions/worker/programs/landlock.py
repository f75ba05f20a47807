"""Running a step under Landlock, where bubblewrap cannot start. A seccomp filter closes what Landlock leaves open."""

import ctypes
import errno
import marshal
import math
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import cache
from os.path import realpath
from pathlib import Path
from typing import NamedTuple

from executions.engine.result import Failure
from executions.worker.programs.command import Surroundings, build_command
from executions.worker.programs.confinement import (
    Child,
    Confinement,
    clean_environment,
    handed_over,
    refuse_namespaces,
    shell_failure,
)
from executions.worker.programs.forked import Forked, Forker
from executions.worker.programs.job import Job, RefusalError
from executions.worker.programs.landlock_broker import CALLS
from executions.worker.programs.landlock_launcher import SOCKETS_VERSION, landlock_version
from executions.worker.programs.network.access import LANDLOCK_HAS_NONE, needs_namespace
from executions.worker.programs.processes import descendants, only_child, terminate_groups
from executions.worker.programs.scratch import TMP, scratch_path
from executions.worker.programs.view import HINT, View, build_view
from executions.worker.programs.waiting_shell import SHELL, Recipe, WaitingShell, starting_variables

_LAUNCHERS = Forker(Path(__file__).with_name("landlock_launcher.py"))
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_CLEAN_UP_SECONDS = 10

SECCOMP_FIX = "Install bubblewrap, or libseccomp 2.5 or later (the package libseccomp2) on a 64-bit system."

# From <seccomp.h>.
_ALLOW, _NOTIFY, _ERRNO = 0x7FFF0000, 0x7FC00000, 0x00050000
_OTHER_ARCHITECTURES = 2
_NOT_EQUAL, _MASKED_EQUAL = 1, 7
# The kernel ignores the upper half of an `int` argument.
_INT = 0xFFFFFFFF
_SOCKET_TYPE = 0xF
# Every family of sockets but Unix's, 1, and netlink, 16, which talks to the kernel.
_NETWORKS = (*range(2, 16), *range(17, 64))
# FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR and FS_IOC_SETVERSION, which `chattr` makes on a file opened only to read.
_ATTRIBUTE_IOCTLS = (0x40086602, 0x401C5820, 0x40087602)
# New calls have one number on every architecture, and libseccomp may be older than their names. Programs do without
# them, as on an older kernel. These are io_uring_setup, whose work no filter sees; clone3, which can leave a cgroup;
# fchmodat2, setxattrat and removexattrat; and file_setattr with all that may come after it.
_ABSENT_CALLS = (425, 435, 452, 463, 466, *range(469, 512))


@cache
def landlock_works() -> bool:
    return sys.platform == "linux" and _starts(None)


def is_sealed() -> bool:
    """Whether a step can be kept from the modes of the server's files, and from its socket files."""
    return seccomp_filter() is not None


class Filter(NamedTuple):
    program: bytes
    # The number of the call that installs the filter, and the names of the calls that it hands to the launcher.
    seccomp_call: int
    brokered: dict[int, str]


@cache
def seccomp_filter(*, network: bool = True) -> Filter | None:
    compiled = compile_filter(unix_sockets=landlock_version() >= SOCKETS_VERSION, network=network)
    return compiled if compiled and _starts(compiled) else None


def _starts(seccomp: Filter | None) -> bool:
    system = build_view((), ()).trees
    recipe = _LauncherRecipe(env={}, cwd=Path("/"), drive=0, is_agent=False, readable=system, seccomp=seccomp)
    with suppress(OSError), recipe.start() as shell:
        shell.wait_until_ready()
        return True
    return False


class Landlock(Confinement):
    kind = "landlock"

    def __init__(self, job: Job, view: View) -> None:
        refuse_namespaces(job, "under Landlock", can_drop_network=True)
        scratch = str(scratch_path(job.key))
        # Landlock lets a shell see a program that it may not run, and the shell would then look no further on PATH.
        env = clean_environment(scratch) | {"PATH": view.search_path(), "TMPDIR": f"{scratch}/{TMP}"}
        # Git gives up if /etc/gitconfig is there and may not be read.
        env["GIT_CONFIG_NOSYSTEM"] = "1"
        self.job = job
        self.command = build_command(job, Surroundings.in_place(job, env, view.find_program))
        self._view = view
        has_network = bool(job.program.network) and not needs_namespace(job)
        self._seccomp = seccomp_filter() if has_network else seccomp_filter(network=False)
        if not (has_network or self._seccomp):
            raise RefusalError(f"Under Landlock alone, a step cannot be kept from the host's network. {SECCOMP_FIX}")

    @contextmanager
    def start(self, deadline: float = math.inf) -> Iterator[Child]:
        job = self.job
        if needs_namespace(job):
            self.network.problem = LANDLOCK_HAS_NONE
        with self.standby.shell(self._recipe, scratch_path(job.key)) as shell:
            assert isinstance(shell.process, Forked)
            shell.wait_until_ready()
            self.run_in(shell, only_child(shell.process.pid), deadline)
            if job.is_followed and not job.all_mounts:
                self.standby.prepare(self._recipe)
            yield _Launcher(shell.process, self.command.argv[0])

    def _recipe(self, scratch: Path) -> Recipe:
        folder, shared = self.job.folder, self.job.all_mounts
        return _LauncherRecipe(
            env=starting_variables(self.command),
            cwd=folder,
            drive=folder.stat().st_ino,
            is_agent=self.command.prompt is not None,
            folders=(f"{scratch}/{TMP}",),
            readable=(*self._view.trees, *(realpath(mount.source) for mount in shared if mount.read_only)),
            writable=(folder, scratch, *(mount.source for mount in shared if not mount.read_only)),
            seccomp=self._seccomp,
        )


class _LauncherRecipe(Recipe, frozen=True, kw_only=True):
    readable: tuple[str, ...]
    writable: tuple[Path, ...] = ()
    seccomp: Filter | None

    def _spawn(self) -> WaitingShell:
        # In a format that the launcher can read with no import.
        instructions = marshal.dumps(
            (
                SHELL,
                {os.fsencode(name): os.fsencode(value) for name, value in self.env.items()},
                os.fsencode(self.cwd),
                [os.fsencode(path) for path in (*self.readable, "/proc")],
                [os.fsencode(path) for path in (*map(realpath, self.writable), *_DEVICES)],
                self.seccomp and tuple(self.seccomp),
            )
        )
        with handed_over(instructions) as order:
            return _LauncherShell(Forked(_LAUNCHERS, order, splits_errors=self.is_agent))


class _LauncherShell(WaitingShell):
    process: Forked

    def close(self) -> None:
        with closing(self.process):
            _end(self.process)
            super().close()


def _end(launcher: Forked) -> None:
    """It is asked first, since only a launcher that lives can end and reap its descendants."""
    launcher.send_signal(signal.SIGHUP)
    with suppress(subprocess.TimeoutExpired):
        launcher.wait(_CLEAN_UP_SECONDS)
    launcher.kill()
    launcher.wait()


class _Launcher(Child):
    process: Forked

    def __init__(self, process: Forked, name: str) -> None:
        super().__init__(process)
        self._name = name

    def program_exit(self) -> AbstractContextManager[int]:
        return nullcontext(self.process.reports.fileno())

    def terminate(self) -> None:
        """Before the program has started, there is nothing to be gentle with."""
        if processes := descendants(self.process.pid):
            terminate_groups(processes)
        else:
            self.process.send_signal(signal.SIGHUP)

    def end(self) -> None:
        _end(self.process)

    def failure(self, last_words: str) -> Failure:
        return shell_failure(self._name, self.process.returncode, last_words, HINT)


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


_Rule = tuple[int, int, list[_Comparison]]


def _equals(argument: int, value: int, mask: int = _INT) -> _Comparison:
    return _Comparison(argument, _MASKED_EQUAL, mask, value)


def _is_given(argument: int) -> _Comparison:
    return _Comparison(argument, _NOT_EQUAL, 0, 0)


def compile_filter(*, unix_sockets: bool, network: bool = True) -> Filter | None:
    """Compile the filter. None without libseccomp 2.5, or on a 32-bit system, whose calls the launcher cannot read."""
    if sys.maxsize < 2**32:
        return None
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    # A call that this architecture lacks has a negative number.
    brokered = {number: name for name in CALLS if (number := _number(library, name)) >= 0}
    rules = [*((_NOTIFY, number, []) for number in brokered), *_refusals(library, unix_sockets=unix_sockets)]
    if not network:
        # Landlock's own rules cover TCP alone.
        rules += [(_ERRNO | errno.ENETUNREACH, _number(library, "socket"), [_equals(0, each)]) for each in _NETWORKS]
    with tempfile.TemporaryFile() as file:
        errors = [library.seccomp_attr_set(context, _OTHER_ARCHITECTURES, _ERRNO | errno.ENOSYS)]
        for action, number, tests in rules:
            array = (_Comparison * len(tests))(*tests)
            errors.append(library.seccomp_rule_add_array(context, action, number, len(tests), array))
        errors.append(library.seccomp_export_bpf(context, file.fileno()))
        library.seccomp_release(context)
        file.seek(0)
        return None if any(errors) else Filter(file.read(), _number(library, "seccomp"), brokered)


def _refusals(library: ctypes.CDLL, *, unix_sockets: bool) -> Iterator[_Rule]:
    for number in _ABSENT_CALLS:
        yield _ERRNO | errno.ENOSYS, number, []
    for request in _ATTRIBUTE_IOCTLS:
        yield _ERRNO | errno.EOPNOTSUPP, _number(library, "ioctl"), [_equals(1, request)]
    # Setting the limits of a process by its id, which could leave the server with no files to open.
    yield _ERRNO | errno.EPERM, _number(library, "prlimit64"), [_is_given(0), _is_given(2)]
    if unix_sockets:
        return
    # A filter cannot read an address, so the step gets no socket that could be given one. A pair of streams cannot.
    denied, is_unix = _ERRNO | errno.EACCES, _equals(0, socket.AF_UNIX)
    yield denied, _number(library, "socket"), [is_unix]
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        yield denied, _number(library, "socketpair"), [is_unix, _equals(1, kind, _SOCKET_TYPE)]


def _number(library: ctypes.CDLL, call: str) -> int:
    return int(library.seccomp_syscall_resolve_name(call.encode()))
