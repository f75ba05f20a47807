"""A PostgreSQL and a Redis of the tests' own, on free loopback ports and with passwords."""

import itertools
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg
import redis

from tests.support.client import until
from tests.support.programs import require
from tests.support.server import free_port

# Steps that other tests run can reach these ports too, but cannot read this process.
PASSWORD = secrets.token_hex(16)


def postgresql_program(name):
    """Debian keeps the server's programs off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return require(str(installed[-1]) if installed else name, "apt-get install postgresql")


class Service:
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.port = free_port()
        # Not under /tmp, which is often held in memory, where a sync costs nothing.
        self.folder = Path(tempfile.mkdtemp(prefix="sayso-service-", dir="/var/tmp"))
        try:
            self._prepare()
        except BaseException:
            shutil.rmtree(self.folder)
            raise
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self.launch()
        until(self._is_ready, f"{type(self).__name__} to start")

    def launch(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, cwd=self.folder, **self._account)

    def stop(self, number=None):
        self.process.send_signal(number or self.stop_signal)
        self.process.wait()

    def _is_ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError, redis.RedisError):
            self.connect().close()
            return True


class Postgres(Service):
    # Ends its sessions, where SIGTERM would wait for them. SIGQUIT is a crash.
    stop_signal = signal.SIGINT

    def __init__(self, authentication="scram-sha-256"):
        self._authentication = authentication
        # PostgreSQL refuses to run as root.
        self._account = {"user": "nobody"} if os.geteuid() == 0 else {}

    def url(self, database="postgres"):
        return f"postgresql://sayso:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def connect(self, database="postgres"):
        return psycopg.connect(self.url(database), autocommit=True)

    def _prepare(self):
        (self.folder / "password").write_text(PASSWORD)
        if self._account:
            shutil.chown(self.folder, "nobody")
        options = f"-D data -U sayso --pwfile password -A {self._authentication} -E UTF8 --no-locale --no-sync"
        command = [postgresql_program("initdb"), *options.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **self._account)
        self._command = [
            postgresql_program("postgres"),
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
        ]


class PgBouncer(Service):
    stop_signal = signal.SIGQUIT

    def __init__(self, postgres, mode):
        self._postgres, self._mode, self._account = postgres, mode, postgres._account

    url, connect = Postgres.url, Postgres.connect

    def _prepare(self):
        settings = {"listen_addr": "127.0.0.1", "listen_port": self.port, "unix_socket_dir": "", "auth_file": "users"}
        settings |= {"auth_type": "scram-sha-256", "pool_mode": self._mode, "default_pool_size": 40}
        # Each transaction gets another session, as under load.
        settings |= {"server_round_robin": 1}
        lines = ["[databases]", f"* = host=127.0.0.1 port={self._postgres.port}", "[pgbouncer]"]
        (self.folder / "pgbouncer.ini").write_text(
            "\n".join([*lines, *(f"{k} = {v}" for k, v in settings.items()), ""])
        )
        (self.folder / "users").write_text(f'"sayso" "{PASSWORD}"\n')
        if self._account:
            shutil.chown(self.folder, "nobody")
        program = shutil.which("pgbouncer", path="/usr/sbin") or require("pgbouncer", "apt-get install pgbouncer")
        self._command = [program, "pgbouncer.ini"]


class Redis(Service):
    def __init__(self, password=PASSWORD):
        self._password, self._account = password, {}

    def url(self, database=0):
        return f"redis://:{self._password}@127.0.0.1:{self.port}/{database}"

    def connect(self, database=0):
        client = redis.Redis.from_url(self.url(database))
        client.ping()
        return client

    def _prepare(self):
        settings = f'bind 127.0.0.1\nport {self.port}\nrequirepass "{self._password}"\nsave ""\ndatabases 256\n'
        (self.folder / "redis.conf").write_text(settings)
        self._command = [require("redis-server", "apt-get install redis-server"), "./redis.conf"]


class Services(ExitStack):
    def __enter__(self):
        self._numbers = itertools.count(1)
        with ExitStack() as started:
            self.postgres, self.redis = started.enter_context(Postgres()), started.enter_context(Redis())
            self.push(started.pop_all())
        return self

    def fresh_env(self):
        """The settings of a new cluster, with an empty database in each service."""
        number = next(self._numbers)
        with self.postgres.connect() as connection:
            connection.execute(f"CREATE DATABASE sayso{number}")
        return {"SAYSO_DATABASE_URL": self.postgres.url(f"sayso{number}"), "SAYSO_REDIS_URL": self.redis.url(number)}
