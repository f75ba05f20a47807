"""A program that keeps a new network namespace alive until the server closes its standard input, or dies.

Each holder is a copy that `forker.py` makes. Its standard input is a Unix socket, on which it reads a port, or 0. It
answers with its process id and, given a port, a socket that listens there.
"""

import _socket
import ctypes
import fcntl
import os
import struct

# From <linux/sockios.h>, <linux/if.h>, <linux/sched.h> and <linux/capability.h>.
SET_INTERFACE_FLAGS, UP = 0x8914, 1
NEW_NETWORK = 0x40000000
CAPABILITY_VERSION = 0x20080522

libc = ctypes.CDLL(None, use_errno=True)


def main(_: list[int]) -> int:
    if libc.unshare(NEW_NETWORK) < 0:
        raise OSError(os.strerror(ctypes.get_errno()))
    server, inside = _socket.socket(fileno=0), _socket.socket()
    fcntl.ioctl(inside.fileno(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    enclosed = []
    if port := int(server.recv(8)):
        inside.bind(("127.0.0.1", port))
        inside.listen()
        enclosed.append((_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", inside.fileno())))
    else:
        # Pasta gives up most of its capabilities, and then cannot open the namespace of a process that has more.
        libc.capset(struct.pack("=Ii", CAPABILITY_VERSION, 0), bytes(24))
    server.sendmsg([str(os.getpid()).encode()], enclosed)
    inside.close()
    server.recv(1)
    return 0
