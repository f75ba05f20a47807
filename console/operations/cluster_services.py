"""What a node makes sure of before it uses a cluster's PostgreSQL and Redis."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any

import psycopg
import redis
from redis.connection import parse_url

from console.cluster_settings import connection_options
from console.environment import Cluster
from flows.base.errors import CommandError, NoConnectionError

# `write` locks the same pair with a workspace's id in it, and no workspace has the id 0.
_SETUP_LOCK = "SELECT pg_advisory_xact_lock(hashtext('sayso'), 0)"
# Not `to_regclass`, which may answer from what the session knew before the wait for that lock.
_IS_IN_USE = "SELECT count(*) > 0 FROM pg_class WHERE relname = 'django_migrations' AND pg_table_is_visible(oid)"
# The client hangs up as soon as it is asked to authenticate, so no failed sign-in is logged.
_NO_PROOF = {"require_auth": "none", "sslcertmode": "disable", "channel_binding": "disable", "sslrootcert": ""}
_WHY = "Any step that can reach it could take it over."


@contextmanager
def setting_up(cluster: Cluster) -> Iterator[bool]:
    """Let one node at a time set the database up. Yields whether the database is already in use."""
    with checked_postgresql(cluster) as connection:
        check_redis(cluster.redis_url)
        # Behind PgBouncer, a session's lock would stay with whichever client got that session next.
        with connection.transaction():
            connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            connection.execute(_SETUP_LOCK)
            yield _value(connection, _IS_IN_USE)


@contextmanager
def checked_postgresql(cluster: Cluster) -> Iterator[psycopg.Connection[Any]]:
    options = connection_options(cluster)
    try:
        connection = psycopg.connect(**options, autocommit=True)
    except psycopg.OperationalError as error:
        raise NoConnectionError(f"Cannot connect to SAYSO_DATABASE_URL: {_first_line(error)}") from None
    with connection:
        if connection.info.parameter_status("server_encoding") != "UTF8":
            raise CommandError("The database must be in UTF-8. Make it with `createdb -E UTF8 -T template0`.")
        _check_postgresql_wants_a_password(connection, options)
        yield connection


def _check_postgresql_wants_a_password(connection: psycopg.Connection[Any], options: dict[str, Any]) -> None:
    info = connection.info
    accounts = {(info.user, info.dbname), ("postgres", "postgres")}
    # pg_hba.conf has separate rules for connections with and without TLS.
    for host, (user, database), sslmode in product(_tcp_hosts(connection), accounts, ("disable", "require")):
        way_in = {"host": host, "port": info.port, "user": user, "dbname": database, "sslmode": sslmode}
        probe: dict[str, Any] = options | _NO_PROOF | way_in
        with suppress(psycopg.OperationalError):
            psycopg.connect(**probe).close()
            raise CommandError(
                f"PostgreSQL at {host}:{info.port} lets '{user}' in with no password. {_WHY} "
                "In pg_hba.conf, or in PgBouncer's `auth_type`, replace `trust` with `scram-sha-256`."
            )


def _tcp_hosts(connection: psycopg.Connection[Any]) -> list[str]:
    if not connection.info.host.startswith(("/", "@")):
        return [connection.info.host]
    # A server that is reached by a Unix socket runs on this host, and may listen on TCP as well.
    listening = [each.strip() for each in _value(connection, "SHOW listen_addresses").split(",")]
    return ["localhost" if each in ("*", "0.0.0.0", "::") else each for each in listening if each]


def check_redis(url: str) -> None:
    try:
        options = {"socket_connect_timeout": 5, "socket_timeout": 5} | parse_url(url)  # type: ignore[no-untyped-call]
    except ValueError:
        raise CommandError("SAYSO_REDIS_URL cannot be read. Percent-encode any symbols in its password.") from None
    with suppress(redis.RedisError):
        _ping(options | {"username": None, "password": None})
        raise CommandError(f"Redis takes connections with no password. {_WHY} Set `requirepass` in redis.conf.")
    try:
        _ping(options)
    except redis.RedisError as error:
        raise NoConnectionError(f"Cannot connect to SAYSO_REDIS_URL: {_first_line(error)}") from None


def _ping(options: dict[str, Any]) -> None:
    with redis.Redis.from_pool(redis.ConnectionPool(**options)) as client:
        client.ping()


def _value(connection: psycopg.Connection[Any], query: str) -> Any:
    return connection.execute(query).fetchall()[0][0]


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
