"""The seccomp filter that closes what Landlock leaves open, compiled by the system's libseccomp."""

import ctypes
import errno
import socket
import sys
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from executions.runners.landlock_broker import CALLS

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


class Filter(NamedTuple):
    program: bytes
    # The number of the call that installs it, and the names of those that it hands to the launcher.
    seccomp_call: int
    brokered: dict[int, str]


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
    """None without libseccomp 2.5, and on a 32-bit system, whose calls the launcher cannot read."""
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
