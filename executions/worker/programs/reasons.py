"""The sentences that say why a program failed."""

import errno
import os
import signal

from executions.engine.result import Failure
from executions.worker.programs.job import Limits

_SIGNAL_NAMES = {number.value: number.name for number in signal.Signals}
# Shells, sandboxes and engines report death by signal N as this plus N.
_SIGNAL_BASE = 128

TOO_LONG = Failure(
    "An argument or a variable is too long for the system to pass on; put large data in a file under /flow.",
    retryable=False,
)
MACHINE_OUT_OF_MEMORY = Failure(
    "Killed, since the machine ran out of memory. Whoever runs the server can add memory, or lower SAYSO_SLOTS."
)


def exit_failure(code: int) -> Failure:
    if code < 0:
        return Failure(f"Killed by {_SIGNAL_NAMES.get(-code, f'signal {-code}')}.")
    if name := _SIGNAL_NAMES.get(code - _SIGNAL_BASE):
        return Failure(f"Exited with code {code}, which usually means that it was killed by {name}.")
    return Failure(f"Exited with code {code}.")


def out_of_memory(limits: Limits, opening: str = "Ran out of memory") -> Failure:
    fix = "Whoever runs the server can raise SAYSO_STEP_MEMORY_BYTES"
    if limits.is_requested:
        fix = "To allow more, raise the step's requested_resources.memory_bytes"
    return Failure(f"{opening} under its limit of {limits.memory_bytes:,} bytes. {fix}.")


def too_many_processes(limits: Limits, opening: str = "Went over") -> Failure:
    return Failure(
        f"{opening} its limit of {limits.processes:,} processes and threads. "
        "Whoever runs the server can raise SAYSO_STEP_PROCESSES."
    )


def start_failure(name: str, cause: str, hint: str = "") -> Failure:
    """`cause` is the system's wording of the error, which is all that sandboxes and engines report."""
    if cause == os.strerror(errno.E2BIG):
        return TOO_LONG
    if cause == os.strerror(errno.ENOENT):
        if "/" in name and not name.startswith("/"):
            hint = "; a step starts in /flow, which holds only what this execution has put there"
        where = "" if "/" in name else " on PATH"
        return Failure(f"The program {name[:200]!r} was not found{where}{hint}.", retryable=False)
    is_transient = cause in map(os.strerror, (errno.ENOMEM, errno.EAGAIN, errno.ETXTBSY, errno.EMFILE, errno.ENFILE))
    return Failure(f"The program {name[:200]!r} could not be run: {cause.lower()}{hint}.", retryable=is_transient)


def last_line(text: str) -> str:
    return text.rpartition("\n")[2].rstrip(".")[:300]
