"""A real `sayso serve` process, and the `sayso` command, for tests and benchmarks."""

import atexit
import os
import re
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import httpx

from tests.support import forked
from tests.support.client import LOCAL, Client

SAYSO = str(Path(sys.executable).with_name("sayso"))
PASSWORD = "a password for tests"


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def free_port():
    """It stays bound, or tests that run beside this one could be given it too. Linux lets a server listen there."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    if sys.platform == "linux":
        atexit.register(holder.close)
    else:
        holder.close()
    return port


def clean_environment(**variables):
    """With a contributor's own keys left in, a test could reach a real provider."""
    left_out = ("SAYSO_", "DJANGO_", "OPENAI_", "ANTHROPIC_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    # Nor may a test use the token that `sayso login` stored.
    return inherited | {"XDG_CONFIG_HOME": os.devnull} | variables


def sayso(*arguments, env=None, stdin="", cwd=None):
    arguments = list(map(str, arguments))
    options = {"env": clean_environment(**env or {}), "input": stdin, "cwd": cwd, "timeout": 120}
    if forked.suits(arguments, options["env"]):
        done = forked.run(arguments, **options)
    else:
        done = subprocess.run([SAYSO, *arguments], **options, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def refused(*arguments, **env):
    """What a command that cannot start says."""
    done = sayso(*arguments, env={name: str(value) for name, value in env.items()})
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr


class Node:
    """A `sayso` process that keeps running. It has started once it prints its greeting."""

    program = (SAYSO,)
    # A function that the process calls first.
    prelude = None

    def __init__(self, arguments, greeting, log, env):
        self._arguments, self._greeting, self.log, self.env = arguments, greeting, log, env

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def start(self):
        self.launch()
        self.wait_until_started()

    def launch(self):
        self._earlier_starts = self._starts()
        env = clean_environment(**self.env)
        with self.log.open("ab") as log:
            if self.program == (SAYSO,) and forked.suits(self._arguments, env):
                streams = [os.devnull, self.log, self.log]
                self.process = forked.Forked(list(map(str, self._arguments)), env, streams, prelude=self.prelude)
            else:
                assert not self.prelude, "Only a forked process can have one."
                command, env = [*self.program, *self._arguments], env | {"PYTHONFAULTHANDLER": "1"}
                self.process = subprocess.Popen(command, env=env, stdout=log, stderr=log)

    def wait_until_started(self):
        deadline = time.monotonic() + 120
        while self._starts() == self._earlier_starts:
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise AssertionError(f"`sayso {self._arguments[0]}` did not start:\n{self.log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            # It logs where each of its threads stands.
            self.process.send_signal(signal.SIGABRT)
            self.process.wait(30)
            raise AssertionError(f"`sayso {self._arguments[0]}` did not stop:\n{self.log.read_text()}") from None
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _starts(self):
        return self.log.read_text().count(self._greeting) if self.log.exists() else 0


class Server(Node):
    """`with Server(folder, "--examples", SAYSO_SLOTS="2") as server:` serves `folder/data` on a free port."""

    def __init__(self, folder, *options, log="server.log", **env):
        self.data = Path(folder, "data")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        env = {"SAYSO_DATA_DIR": str(self.data), "SAYSO_DRAIN_SECONDS": "0"} | env
        super().__init__(["serve", "--port", str(self.port), *options], "Sayso is serving", Path(folder, log), env)

    def start(self):
        super().start()
        httpx.get(f"{self.url}/healthz", timeout=60, **LOCAL).raise_for_status()

    @property
    def password_link(self):
        return re.findall(r"http\S+/set-password#\S+", self.log.read_text())[-1]

    def admin(self, *arguments, stdin=""):
        return self.run("admin", *arguments, stdin=stdin)

    def run(self, *arguments, stdin=""):
        """A command that works on its data folder, and must succeed."""
        done = sayso(*arguments, env=self.env, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_user(self, role, workspace="default", name=None):
        """Makes an account whose password is PASSWORD, and returns its name."""
        name = name or unique(role)
        self.admin("add-user", name, "--role", role, "--workspace", workspace, "--password-stdin", stdin=PASSWORD)
        return name

    def flow_folder(self, execution):
        return next(self.data.glob(f"workspaces/*/executions/{execution.name}/flow"))

    def client(self, name="admin", workspace="default"):
        return Client(self.url, name, self.admin("token", name), workspace)
