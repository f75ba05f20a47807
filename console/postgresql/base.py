"""Django's PostgreSQL backend, made to keep whatever SQLite keeps, so that nothing above it asks which it is on."""

import json
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg import Connection, Error
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import ConnectionPool

from flows.spec.storable import storable


class _TextDumper(StrDumperUnknown):
    """A NUL would fail the statement: a lookup with an error, and a step's result every time it was stored."""

    def dump(self, obj: str) -> Buffer:
        return storable(obj).encode()


class _Operations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> str:
        return json.dumps(value, cls=encoder)


class DatabaseWrapper(base.DatabaseWrapper):
    pool: ConnectionPool | None
    ops_class = _Operations
    # jsonb sorts keys and refuses an escaped NUL. No query looks inside JSON, so text loses nothing.
    data_types = base.DatabaseWrapper.data_types | {"JSONField": "text", "CharField": "text"}

    def get_connection_params(self) -> dict[str, Any]:
        params: dict[str, Any] = super().get_connection_params()
        params["context"] = AdaptersMap(params["context"])
        params["context"].register_dumper(str, _TextDumper)
        return params

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """After a restart every pooled connection is dead. The pool's own check sleeps longer after each."""
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool or _answers(connection):
                return connection
            self.pool.putconn(connection)


def _answers(connection: Connection[Any]) -> bool:
    try:
        connection.execute("")
    except Error:
        return False
    return True
