"""A program that keeps a new network namespace alive until the server closes its standard input, or dies.

It is run by path inside the namespace, as `python -I -S holder.py [PORT]`, and imports little, to start quickly.
Standard input is a Unix socket. On it the holder sends its process id and, given a port, a socket that listens there.
"""

import _socket
import fcntl
import os
import struct
import sys

# From <linux/sockios.h>, <linux/if.h> and <linux/capability.h>.
SET_INTERFACE_FLAGS, UP = 0x8914, 1
CAPABILITY_VERSION = 0x20080522


def main() -> None:
    server, inside = _socket.socket(fileno=0), _socket.socket()
    fcntl.ioctl(inside.fileno(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    enclosed = []
    if sys.argv[1:]:
        inside.bind(("127.0.0.1", int(sys.argv[1])))
        inside.listen()
        enclosed.append((_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", inside.fileno())))
    else:
        import ctypes

        # Pasta gives up most of its capabilities, and then cannot open the namespace of a process that has more.
        ctypes.CDLL(None).capset(struct.pack("=Ii", CAPABILITY_VERSION, 0), bytes(24))
    server.sendmsg([str(os.getpid()).encode()], enclosed)
    inside.close()
    server.recv(1)


if __name__ == "__main__":
    main()
    # Python's own shutdown is slow, and the server waits for this.
    os._exit(0)
