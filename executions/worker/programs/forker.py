"""A helper that stays, and forks a copy of itself for each request, since starting Python takes ten times as long.

Its standard input is a Unix socket, on which each request is a few descriptors. It reads nothing of a step's,
and ends when the server closes the socket or dies. Like the programs that use it, it imports little.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import struct
import sys
from _collections_abc import Callable

_MOST_DESCRIPTORS = 8


def serve(work: Callable[[list[int]], int]) -> None:
    """The first three descriptors become the copy's standard streams, and `work` is given the others."""
    server = _socket.socket(fileno=0)
    _signal.signal(_signal.SIGCHLD, _signal.SIG_IGN)
    while enclosed := server.recvmsg(1, _socket.CMSG_LEN(4 * _MOST_DESCRIPTORS), _socket.MSG_CMSG_CLOEXEC)[1]:
        descriptors = [descriptor for (descriptor,) in struct.iter_unpack("i", enclosed[0][2])]
        try:
            if os.fork() == 0:
                _work_and_exit(work, descriptors)
        except OSError as error:
            os.write(descriptors[2], f"{error.strerror}\n".encode())
        for descriptor in descriptors:
            os.close(descriptor)


def _work_and_exit(work: Callable[[list[int]], int], descriptors: list[int]) -> None:
    try:
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
        for stream, descriptor in enumerate(descriptors[:3]):
            os.dup2(descriptor, stream)
            os.close(descriptor)
        # Not sys.exit: there is nothing to flush, and Python's own shutdown is slow.
        os._exit(work(descriptors[3:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(1)
