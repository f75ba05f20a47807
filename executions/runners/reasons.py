"""The sentences that say why a program failed."""

import errno
import os
import signal

from executions.engine.result import Failure
from flows.spec.program import Program

_SIGNAL_NAMES = {number.value: number.name for number in signal.Signals}
# Shells, sandboxes and engines report death by signal N as this plus N.
_SIGNAL_BASE = 128
_OUT_OF_MEMORY = ("memoryerror", "out of memory", "cannot allocate", "memory exhausted", "bad_alloc")

TOO_LONG = Failure(
    "An argument or a variable is too long for the system to pass on; put large data in a file under /flow.",
    retryable=False,
)


def exit_failure(code: int, program: Program, last_words: str) -> Failure:
    if program.memory_bytes and any(sign in last_words.lower() for sign in _OUT_OF_MEMORY):
        return out_of_memory(program)
    if code < 0:
        return Failure(f"Killed by {_SIGNAL_NAMES.get(-code, f'signal {-code}')}.")
    if name := _SIGNAL_NAMES.get(code - _SIGNAL_BASE):
        return Failure(f"Exited with code {code}, which usually means that it was killed by {name}.")
    return Failure(f"Exited with code {code}.")


def out_of_memory(program: Program) -> Failure:
    limit = f" under its limit of {program.memory_bytes:,} bytes" if program.memory_bytes else ""
    return Failure(f"Ran out of memory{limit}.")


def start_failure(name: str, cause: str, hint: str = "") -> Failure:
    """`cause` is the system's wording of the error, which is all that sandboxes and engines report."""
    if cause == os.strerror(errno.E2BIG):
        return TOO_LONG
    if cause == os.strerror(errno.ENOENT):
        if "/" in name and not name.startswith("/"):
            hint = "; a step starts in /flow, which holds only what this execution has put there"
        where = "" if "/" in name else " on PATH"
        return Failure(f"The program {name[:200]!r} was not found{where}{hint}.", retryable=False)
    may_pass = cause in map(os.strerror, (errno.ENOMEM, errno.EAGAIN, errno.ETXTBSY, errno.EMFILE, errno.ENFILE))
    return Failure(f"The program {name[:200]!r} could not be run: {cause.lower()}{hint}.", retryable=may_pass)


def last_line(text: str) -> str:
    return text.rpartition("\n")[2].rstrip(".")[:300]
