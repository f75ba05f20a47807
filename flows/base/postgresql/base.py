"""Django's PostgreSQL backend, changed to store whatever SQLite stores, so that other code need not know which."""

import json
import threading
import time
from contextlib import suppress
from typing import Any, Self

from django.db.backends.postgresql import base, operations, schema
from psycopg import Connection, Error
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import ConnectionPool, PoolTimeout

from flows.language.text import storable

_BUSY_SECONDS = 20
# Threads keep their places here. In the pool's own queue, each would go to the back whenever its short wait ran out.
_line = threading.Lock()


class _TextDumper(StrDumperUnknown):
    """Sends a NUL in text as U+FFFD. PostgreSQL would refuse it, and a step's result could never be stored."""

    def dump(self, obj: str) -> Buffer:
        return storable(obj).encode()


class _ExplainedConnection(Connection[Any]):
    """Keeps the cause of a failure to connect. The pool connects in its own threads, and reports only a timeout."""

    last_failure = ""

    @classmethod
    def connect(cls, *arguments: Any, **options: Any) -> Self:
        try:
            return super().connect(*arguments, **options)
        except Error as error:
            cls.last_failure = str(error).partition("\n")[0]
            raise


class _Operations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> str:
        return json.dumps(value, cls=encoder)


class _SchemaEditor(schema.DatabaseSchemaEditor):
    """Checks keys at once. PostgreSQL alters no table with checks pending, as they are once a migration writes rows."""

    def __enter__(self) -> Self:
        super().__enter__()
        self._check_keys("IMMEDIATE")
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: Any) -> None:
        super().__exit__(kind, *error)
        if kind is None:
            self._check_keys("DEFERRED")

    def _check_keys(self, when: str) -> None:
        if self.connection.in_atomic_block:
            self.execute(f"SET CONSTRAINTS ALL {when}")


class DatabaseWrapper(base.DatabaseWrapper):
    pool: ConnectionPool | None
    ops_class = _Operations
    SchemaEditorClass = _SchemaEditor
    # jsonb sorts keys and refuses an escaped NUL. No query looks inside JSON, so text loses nothing.
    data_types = base.DatabaseWrapper.data_types | {"JSONField": "text", "CharField": "text"}

    def __init__(self, settings_dict: dict[str, Any], alias: str = "default") -> None:
        super().__init__(settings_dict, alias)
        if pool := settings_dict["OPTIONS"].get("pool"):
            pool["connection_class"] = _ExplainedConnection

    def get_connection_params(self) -> dict[str, Any]:
        params: dict[str, Any] = super().get_connection_params()
        params["context"] = AdaptersMap(params["context"])
        params["context"].register_dumper(str, _TextDumper)
        return params

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Skip the dead connections that a restart leaves pooled. The pool's own check sleeps longer after each."""
        if not self.pool:
            return super().get_new_connection(conn_params)
        while not _answers(connection := self._from_pool(self.pool, conn_params)):
            self.pool.putconn(connection)
        return connection

    def _from_pool(self, pool: ConnectionPool, conn_params: dict[str, Any]) -> Any:
        """Waits long for a connection that another thread holds, but not once the pool has failed to open one."""
        deadline, failures = time.monotonic() + _BUSY_SECONDS, _failures(pool)
        with _line:
            while _failures(pool) == failures and time.monotonic() < deadline:
                with suppress(PoolTimeout):
                    return super().get_new_connection(conn_params)
        if _failures(pool) == failures:
            raise PoolTimeout(f"No connection to PostgreSQL came free in {_BUSY_SECONDS} seconds.")
        raise PoolTimeout(f"No connection to PostgreSQL can be opened: {_ExplainedConnection.last_failure}")


def _failures(pool: ConnectionPool) -> int:
    return pool.get_stats().get("connections_errors", 0)


def _answers(connection: Connection[Any]) -> bool:
    try:
        connection.execute("")
    except Error:
        return False
    return True
