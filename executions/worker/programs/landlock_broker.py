"""The part of the Landlock launcher that changes files' modes, owners, times and attributes on a step's behalf.

Landlock has no rights for these, so a seccomp filter hands each such call to the launcher. That opens the file, and
makes the call itself if the file lies in one of the step's folders. The step's own call never goes on, since the step
could swap the path after it was checked. Like the launcher, this imports little, to start quickly.
"""

# ruff: noqa: PTH101, PTH112, PTH115 (pathlib is slow to import)

import ctypes
import errno
import os
import struct
from collections.abc import Callable

# From <linux/seccomp.h>, <linux/fcntl.h> and <linux/limits.h>.
RECEIVE, SEND = 0xC0502100, 0xC0182101
NOTIFICATION, RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH = -100, 0x100, 0x1000
PATH_MAX, XATTR_SIZE_MAX = 4096, 65536

# For each call: how its arguments name the file, and what it changes.
CALLS = {
    "chmod": ("path", "mode"),
    "fchmod": ("descriptor", "mode"),
    "fchmodat": ("at", "mode"),
    "chown": ("path", "owner"),
    "lchown": ("link", "owner"),
    "fchown": ("descriptor", "owner"),
    "fchownat": ("at", "owner"),
    "utime": ("path", "seconds"),
    "utimes": ("path", "microseconds"),
    "futimesat": ("at", "microseconds"),
    "utimensat": ("at", "nanoseconds"),
    "setxattr": ("path", "attribute"),
    "lsetxattr": ("link", "attribute"),
    "fsetxattr": ("descriptor", "attribute"),
    "removexattr": ("path", "no attribute"),
    "lremovexattr": ("link", "no attribute"),
    "fremovexattr": ("descriptor", "no attribute"),
}
# Which argument holds the flags.
FLAGS = {"fchownat": 4, "utimensat": 3}
TIMES = ("seconds", "microseconds", "nanoseconds")

libc = ctypes.CDLL(None, use_errno=True)


def serve(listener: int, wait_for_call: Callable[[int], bool], names: dict[int, str], writable: list[bytes]) -> None:
    """Answer the calls that the filter hands over. The thread must have no capability that the step lacks."""
    while wait_for_call(listener):
        received = ctypes.create_string_buffer(NOTIFICATION.size)
        if libc.ioctl(listener, ctypes.c_ulong(RECEIVE), received) < 0:
            # The caller was interrupted, or has gone.
            continue
        key, thread, _, number, _, _, *arguments = NOTIFICATION.unpack(received.raw)
        error = 0
        try:
            carry_out(thread, names[number], arguments, writable)
        except OSError as failure:
            error = failure.errno or errno.EPERM
        except (OverflowError, ValueError):
            error = errno.EINVAL
        libc.ioctl(listener, ctypes.c_ulong(SEND), ctypes.create_string_buffer(RESPONSE.pack(key, 0, -error, 0)))


def carry_out(thread: int, call: str, arguments: list[int], writable: list[bytes]) -> None:
    naming, change = CALLS[call]
    values = arguments[2 if naming == "at" else 1 :]
    memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        target = open_target(thread, memory, call, arguments)
        try:
            # Whoever may write a device, such as /dev/null, may `touch` it.
            if not is_within(target, writable, devices_too=change in TIMES and not values[0]):
                raise OSError(errno.EPERM, "")
            apply(f"/proc/self/fd/{target}", change, values, memory)
        finally:
            os.close(target)
    finally:
        os.close(memory)


def open_target(thread: int, memory: int, call: str, arguments: list[int]) -> int:
    naming, change = CALLS[call]
    flags = arguments[FLAGS[call]] if call in FLAGS else AT_SYMLINK_NOFOLLOW if naming == "link" else 0
    start = ctypes.c_int(arguments[0]).value if naming in ("at", "descriptor") else AT_FDCWD
    base = b"/proc/%d/cwd" % thread if start == AT_FDCWD else b"/proc/%d/fd/%d" % (thread, start)
    address = arguments[1 if naming == "at" else 0]
    if naming == "descriptor" or (naming == "at" and change in TIMES and not address):
        if start == AT_FDCWD or not os.path.lexists(base):
            raise OSError(errno.EBADF, "")
        return os.open(base, os.O_PATH)
    path = text_at(memory, address)
    if not path:
        return os.open(base if flags & AT_EMPTY_PATH else path, os.O_PATH)
    # The C library changes a file that it has open by such a path, which here would mean the launcher's own.
    for own, part in ((b"/proc/self/", b""), (b"/proc/thread-self/", b""), (b"/dev/fd/", b"fd/")):
        if path.startswith(own):
            path = b"/proc/%d/" % thread + part + path.removeprefix(own)
    whole = path if path.startswith(b"/") else base + b"/" + path
    return os.open(whole, os.O_PATH | (os.O_NOFOLLOW if flags & AT_SYMLINK_NOFOLLOW else 0))


def is_within(target: int, writable: list[bytes], *, devices_too: bool) -> bool:
    """Landlock lets the step neither link nor move another's file into its folders, so a file's name tells."""
    name = os.readlink(b"/proc/self/fd/%d" % target)
    if name.startswith(b"/memfd:"):
        return os.fstat(target).st_nlink == 0
    if name in writable:
        return devices_too or os.path.isdir(name)
    return any(name.startswith(folder + b"/") for folder in writable)


def apply(path: str, change: str, values: list[int], memory: int) -> None:
    first, second, third, fourth = values[:4]
    if change == "mode":
        os.chmod(path, first & 0o7777)
    elif change == "owner":
        os.chown(path, ctypes.c_int(first).value, ctypes.c_int(second).value)
    elif change == "attribute":
        if third > XATTR_SIZE_MAX:
            raise OSError(errno.E2BIG, "")
        os.setxattr(path, text_at(memory, first), bytes_at(memory, second, third), ctypes.c_int(fourth).value)
    elif change == "no attribute":
        os.removexattr(path, text_at(memory, first))
    elif libc.utimensat(AT_FDCWD, path.encode(), times_at(memory, first, change) if first else None, 0) < 0:
        raise OSError(ctypes.get_errno(), "")


def times_at(memory: int, address: int, unit: str) -> bytes:
    """Read a step's times, in the form that `utimensat` takes."""
    if unit == "seconds":
        read, written = struct.unpack("=2q", bytes_at(memory, address, 16))
        return struct.pack("=4q", read, 0, written, 0)
    times = bytes_at(memory, address, 32)
    if unit == "nanoseconds":
        return times
    read, read_part, written, written_part = struct.unpack("=4q", times)
    if not (0 <= read_part < 10**6 and 0 <= written_part < 10**6):
        raise OSError(errno.EINVAL, "")
    return struct.pack("=4q", read, read_part * 1000, written, written_part * 1000)


def text_at(memory: int, address: int) -> bytes:
    text, end, _ = read(memory, address, PATH_MAX).partition(b"\0")
    if not end:
        raise OSError(errno.ENAMETOOLONG if text else errno.EFAULT, "")
    return text


def bytes_at(memory: int, address: int, size: int) -> bytes:
    if len(data := read(memory, address, size)) < size:
        raise OSError(errno.EFAULT, "")
    return data


def read(memory: int, address: int, size: int) -> bytes:
    try:
        return os.pread(memory, size, address)
    except (OSError, OverflowError):
        return b""
