"""`sayso` processes that are forked from one which has done the slow imports, where most of their time would go."""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

import time_machine

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.support.preloaded"])
# The others load no Django, and start quickly.
_COMMANDS = ("admin", "audit", "doctor", "run", "serve", "worker")
# Python reads these as it starts.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")

# Only in tests. A benchmark or a fault run starts the real program.
is_enabled = False


def suits(arguments, env):
    changed = (name for name, value in env.items() if os.environ.get(name) != value)
    return (
        is_enabled
        and any(each in _COMMANDS for each in arguments[:1])
        and not any(name.startswith(_READ_AT_START) for name in changed)
    )


class Forked:
    """What tests use of a `Popen`. Its three streams are files, given by their paths."""

    def __init__(self, arguments, env, streams, cwd=None, prelude=None):
        self._process = _FORKS.Process(target=_become_sayso, args=[arguments, env, streams, cwd or Path.cwd(), prelude])
        self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("sayso", timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)


def run(arguments, *, env, input, cwd, timeout):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_text(input)
        process = Forked(arguments, env, streams, cwd)
        try:
            code = process.wait(timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(arguments, code, streams[1].read_text(), streams[2].read_text())


def hash_cheaply():
    """A prelude for the server that tests share. Others keep Argon2's real cost, 100 MiB a hash."""
    from django.contrib.auth.hashers import Argon2PasswordHasher

    Argon2PasswordHasher.memory_cost = 1024


def shift_clock(seconds):
    """A prelude with which old data never grows too old to test."""
    time_machine.travel(time.time() + seconds).start()


def send_slowly():
    """A prelude with which an answer takes several turns of the server's loop, as on a slow connection."""
    from twisted.internet.tcp import Connection

    write = Connection.writeSomeData

    def slowly(connection, data):
        time.sleep(0.01)
        return write(connection, data[:128])

    Connection.writeSomeData = slowly


def answer_waiting_requests_slowly():
    """A prelude with which a few dozen of them take as long as thousands."""
    from django.core.handlers.base import BaseHandler

    get_response = BaseHandler.get_response

    def slowly(handler, request):
        from console.live.hub import HAS_WAITED

        if HAS_WAITED in request.META:
            time.sleep(0.1)
        return get_response(handler, request)

    BaseHandler.get_response = slowly


def _become_sayso(arguments, env, streams, cwd, prelude):
    import faulthandler

    from console.cli.main import main

    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT if number else os.O_RDONLY), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, sys.stdin, tempfile.tempdir = ["sayso", *arguments], os.fdopen(0), None
    faulthandler.enable()
    code = 0
    try:
        if prelude:
            prelude()
        main()
    except SystemExit as exit:
        code = exit.code
    except BaseException:
        traceback.print_exc()
        code = 1
    # As Python ends a program, which multiprocessing does not.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.exit(code)
