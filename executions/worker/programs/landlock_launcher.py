"""A program that runs one step under Landlock, and outlives it to end its descendants.

Each launcher is a copy that `forker.py` makes. It imports little, since a small process is quicker to copy.
Only its child is confined, so the step cannot trace or signal the launcher.
"""

# ruff: noqa: PTH115, PTH123, PTH208 (pathlib is slow to import)

import _socket
import _thread
import ctypes
import marshal
import os
import select
import signal
import stat
import struct
from _collections_abc import Iterator

# From <linux/landlock.h>, <linux/prctl.h>, <linux/seccomp.h> and <linux/capability.h>.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = 1
PATH_BENEATH = 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
TRUNCATE, IOCTL_DEV, RESOLVE_UNIX = 1 << 14, 1 << 15, 1 << 16
SCOPE_ABSTRACT_SOCKETS, SCOPE_SIGNALS = 1 << 0, 1 << 1
SET_PDEATHSIG, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS = 1, 36, 38
CAPABILITY_VERSION = 0x20080522
SET_MODE_FILTER, NEW_LISTENER, WAIT_KILLABLE = 1, 1 << 3, 1 << 5
INSTRUCTION_BYTES = 8

# Before this version, any file of the server's user could be truncated, the database included.
OLDEST_VERSION = 3
SCOPES_VERSION = 6
SOCKETS_VERSION = 9
# The rights on files, by the version that brought them.
RIGHTS = {OLDEST_VERSION: (TRUNCATE << 1) - 1, 5: IOCTL_DEV, SOCKETS_VERSION: RESOLVE_UNIX}
RIGHTS_OF_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV | RESOLVE_UNIX

# SIGHUP, from the server or from its death, ends everything. SIGTERM is only for the step's processes.
AWAITED = {signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP}

# The process that imported this, and of which each launcher is a copy.
HELPER = os.getpid()

libc = ctypes.CDLL(None, use_errno=True)


def main(descriptors: list[int]) -> int:
    order_fd, report_fd = descriptors
    signal.pthread_sigmask(signal.SIG_BLOCK, AWAITED)
    call("prctl", SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # The helper ends with the server.
    call("prctl", SET_PDEATHSIG, signal.SIGHUP, 0, 0, 0)
    if os.getppid() != HELPER:
        return 1
    os.write(report_fd, struct.pack("i", os.getpid()))
    with open(order_fd, "rb") as file:
        shell, env, folder, readable, writable, seccomp = marshal.loads(file.read())
    os.chdir(folder)
    writable = list(opened(writable))
    ruleset = make_ruleset(opened(readable), writable)
    ours, theirs = _socket.socketpair()
    program = os.fork()
    if program == 0:
        confine(ruleset)
        if seccomp:
            install_filter(seccomp[0], seccomp[1], theirs)
        become(shell, env)
    try:
        theirs.close()
        if seccomp:
            _thread.start_new_thread(broker, (ours, seccomp[2], writable))
        wait_for_all(program, report_fd)
    finally:
        end_descendants()
    return 0


def call(function: str, *arguments: int | bytes | None) -> int:
    widened = (ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments)
    result: int = getattr(libc, function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def landlock_version() -> int:
    return call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)


def opened(paths: list[bytes]) -> Iterator[int]:
    """One at a time, since there can be more than a process may hold open."""
    for path in paths:
        try:
            yield os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except (FileNotFoundError, PermissionError):
            continue


def make_ruleset(readable: Iterator[int], writable: list[int]) -> int:
    version = landlock_version()
    if version < OLDEST_VERSION:
        raise OSError(f"Landlock version {version} is too old.")
    everything = sum(rights for since, rights in RIGHTS.items() if version >= since)
    scopes = SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS if version >= SCOPES_VERSION else 0
    attributes = struct.pack("=QQQ", everything, 0, scopes)
    ruleset = call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    for target in readable:
        allow(ruleset, target, EXECUTE | READ_FILE | READ_DIR)
        os.close(target)
    for target in writable:
        allow(ruleset, target, everything)
    return ruleset


def allow(ruleset: int, target: int, rights: int) -> None:
    if not stat.S_ISDIR(os.fstat(target).st_mode):
        rights &= RIGHTS_OF_A_FILE
    call("syscall", ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, target), 0)


def confine(ruleset: int) -> None:
    os.setsid()
    # Also keeps root from getting its capabilities back on `exec`.
    call("prctl", SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    drop_capabilities()
    call("syscall", RESTRICT_SELF, ruleset, 0)


def drop_capabilities() -> None:
    """Drop the capabilities of the calling thread only."""
    call("capset", struct.pack("=Ii", CAPABILITY_VERSION, 0), bytes(24))


def install_filter(program: bytes, seccomp_call: int, launcher: _socket.socket) -> None:
    """Send the launcher the descriptor on which the filter hands calls over. The step keeps none past its `exec`."""
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // INSTRUCTION_BYTES, ctypes.addressof(instructions))
    listener = call("syscall", seccomp_call, SET_MODE_FILTER, NEW_LISTENER | WAIT_KILLABLE, header)
    launcher.sendmsg([b"!"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))])


def broker(step: _socket.socket, names: dict[int, str], writable: list[int]) -> None:
    for _, _, descriptor in step.recvmsg(1, _socket.CMSG_LEN(4))[1]:
        [listener] = struct.unpack("i", descriptor)
        try:
            # Most steps make no such call, and are spared the import.
            if wait_for_call(listener):
                serve = __import__("landlock_broker").serve
                drop_capabilities()
                # Only now, since a spare's scratch folder is renamed when a step takes it.
                paths = [os.readlink(b"/proc/self/fd/%d" % each) for each in writable]
                serve(listener, wait_for_call, names, paths)
        finally:
            # Any later call fails, and does not wait for ever.
            os.close(listener)


def wait_for_call(listener: int) -> bool:
    """Wait for the filter to hand a call over. Return False once the step's last process has gone."""
    poll = select.poll()
    poll.register(listener, select.POLLIN)
    return poll.poll() == [(listener, select.POLLIN)]


def become(shell: tuple[str, ...], env: dict[bytes, bytes]) -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    os.execve(shell[0], shell, env)


def wait_for_all(program: int, report_fd: int) -> None:
    """Report the program's exit code, as a shell would. The server decides how long the rest may outlive it."""
    while has_children() and signal.sigwait(AWAITED) != signal.SIGHUP:
        while has_children() and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == program:
                code, program = os.waitstatus_to_exitcode(ended[1]), 0
                os.write(report_fd, struct.pack("i", code if code >= 0 else 128 - code))
                # The server sees that the program has ended, and then whether anything else holds its streams.
                for descriptor in (0, 1, 2, report_fd):
                    os.close(descriptor)


def end_descendants() -> None:
    """Orphans become this process's children, so killing children until there are none reaches every one."""
    while has_children():
        doomed = [int(name) for name in os.listdir("/proc") if name.isdigit() and is_child(int(name))]
        for pid in doomed:
            # Each is in a session that the step made, and a whole group cannot outrun the kill by forking.
            if (group := os.getpgid(pid)) != os.getpgrp():
                os.killpg(group, signal.SIGKILL)
            os.kill(pid, signal.SIGKILL)
        for pid in doomed:
            os.waitpid(pid, 0)


def has_children() -> bool:
    return can_wait_for(os.P_ALL, 0)


def is_child(pid: int) -> bool:
    return can_wait_for(os.P_PID, pid)


def can_wait_for(kind: int, pid: int) -> bool:
    try:
        os.waitid(kind, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
