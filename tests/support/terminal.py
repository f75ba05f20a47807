"""`sayso run` with a person at its terminal."""

import os
import pty
import subprocess
from contextlib import contextmanager

from tests.support.server import SAYSO, clean_environment


@contextmanager
def run_at_terminal(*options, env=None, cwd=None, typed_before=b""):
    """Gives the process, and a function that types a line."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed_before)
    streams = {"stdin": terminal, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([SAYSO, "run", *options], cwd=cwd, env=clean_environment(**env or {}), **streams) as run:
        try:
            yield run, lambda line: os.write(keyboard, f"{line}\n".encode())
        finally:
            run.kill()
            os.close(keyboard)
            os.close(terminal)


def read_until(stream, text):
    seen = ""
    while text not in seen:
        line = stream.readline()
        assert line, seen
        seen += line
    return seen
