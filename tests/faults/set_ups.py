"""Two set-ups, and what can go wrong in each. A fault returns once what it broke is running again."""

import errno
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager

import psycopg
from celery import Celery

from executions.runtime.dispatch import Task
from executions.worker.programs.processes import descendants, pids_with_variable
from tests.faults.witness import PAY
from tests.support.cluster import Cluster
from tests.support.server import Server
from tests.support.services import Services

LEASE_SECONDS = 6
_SWEEP_SECONDS = 5
# What a program leaves behind differs with its sandbox.
_SANDBOXES = ("auto", "off")


def _settings(witness_port):
    """A step with a private network reaches the witness only through a listed port."""
    return {
        "SAYSO_LEASE_SECONDS": str(LEASE_SECONDS),
        "SAYSO_DRAIN_SECONDS": "1",
        "SAYSO_LOCAL_PORTS": str(witness_port),
    }


class SetUp(ExitStack):
    # That of the runners on which all steps run.
    label = None
    # The executions whose payment was lost to a fault that it should have outlasted.
    cut_short = ()

    def has_settled(self):
        return True


class ClusterSetUp(SetUp):
    def __init__(self, folder, luck, witness_port, fenced=True):
        super().__init__()
        self._settings = _settings(witness_port)
        self._folder, self._luck, self._fenced = folder, luck, fenced
        self.faults = [
            *(self.kill_a_worker, self.kill_a_server, self.freeze_a_worker, self.drain_a_worker),
            *(self.restart_redis, self.flush_redis, self.crash_postgresql, self.repeat_messages),
        ]

    def start(self):
        self._services = self.enter_context(Services())
        self.server = Cluster(self._services, self._folder, servers=2, workers=3, SAYSO_SLOTS="4", **self._settings)
        for n, worker in enumerate(self.server.workers):
            worker.env = worker.env | {"SAYSO_SANDBOX": _SANDBOXES[n % 2]}
            if not self._fenced:
                worker.program = [sys.executable, "-m", "tests.faults.unfenced"]
        self.servers = [self.enter_context(self.server), *self.server.others]

    def kill_a_worker(self):
        kill_and_start(self._some_worker())

    def kill_a_server(self):
        kill_and_start(self._luck.choice(self.servers))

    def drain_a_worker(self):
        drain_and_start(self._some_worker())

    def freeze_a_worker(self):
        freeze(self._some_worker(), LEASE_SECONDS + _SWEEP_SECONDS + 2)

    def restart_redis(self):
        self._restart(self._services.redis, signal.SIGKILL)

    def flush_redis(self):
        with self._services.redis.connect() as redis:
            for _ in range(10):
                redis.flushall()
                time.sleep(0.1)

    def crash_postgresql(self):
        self._restart(self._services.postgres, signal.SIGQUIT)

    def repeat_messages(self):
        """Those still waiting, so that workers race for them, and some that are long done."""
        env, until = self.server.env, time.monotonic() + 3
        with (
            psycopg.connect(env["SAYSO_DATABASE_URL"], autocommit=True) as database,
            Celery(broker=env["SAYSO_REDIS_URL"], fixups=[], set_as_current=False) as celery,
        ):

            def send(condition, times):
                for [id] in database.execute(f"SELECT id FROM executions_attempt WHERE {condition} LIMIT 8"):
                    for _ in range(times):
                        celery.send_task(Task.RUN_ATTEMPT, [id], queue="sayso.attempts-again")

            while time.monotonic() < until:
                send("state = 'Pending' ORDER BY id DESC", times=3)
                send("true ORDER BY random()", times=1)
                time.sleep(0.2)

    def _some_worker(self):
        return one_that_pays(self.server.workers, self._luck)

    def _restart(self, service, number):
        service.stop(number)
        time.sleep(self._luck.choice([0, 1, LEASE_SECONDS + 1]))
        service.start()


class EmbeddedSetUp(SetUp):
    """Needs a mount namespace of its own, in which the data folder is a small tmpfs."""

    def __init__(self, folder, luck, witness_port, megabytes):
        super().__init__()
        self._luck, self._megabytes = luck, megabytes
        self.server = Server(folder, SAYSO_SLOTS="8", **_settings(witness_port))
        self.servers = [self.server]
        self.faults = [self.kill_the_server, self.fill_the_disk, self.kill_on_a_full_disk, self.drain_the_server]

    def start(self):
        self.server.data.mkdir()
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={self._megabytes}m", "sayso", self.server.data], check=True
        )
        self.callback(subprocess.run, ["umount", "--lazy", self.server.data], check=True)
        self.enter_context(self.server)

    def kill_the_server(self):
        self.server.env["SAYSO_SANDBOX"] = self._luck.choice(_SANDBOXES)
        kill_and_start(self.server)

    def drain_the_server(self):
        drain_and_start(self.server)

    def fill_the_disk(self):
        with self._full_disk():
            time.sleep(3)

    def kill_on_a_full_disk(self):
        with self._full_disk():
            time.sleep(2)
            self.server.kill()
        self.server.start()

    @contextmanager
    def _full_disk(self):
        # SQLite could otherwise go on for a while in the room that its log already has.
        with closing(sqlite3.connect(self.server.data / "sayso.sqlite3")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        filler = self.server.data / "filler"
        try:
            with filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1024 * 1024))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        try:
            yield
        finally:
            filler.unlink()


def kill_and_start(node):
    node.kill()
    node.start()


def one_that_pays(nodes, luck):
    """One that is running a payment, if any is."""
    paying = set(pids_with_variable(f"SAYSO_STEP={PAY}"))
    return luck.choice([each for each in nodes if paying & {*descendants(each.process.pid)}] or nodes)


def drain_and_start(node):
    node.stop()
    assert node.process.returncode == 0, node.log.read_text()
    node.start()


def freeze(node, seconds):
    node.process.send_signal(signal.SIGSTOP)
    try:
        time.sleep(seconds)
    finally:
        node.process.send_signal(signal.SIGCONT)
