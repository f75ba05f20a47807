"""Every table as lines of JSON, which mean the same to SQLite and to PostgreSQL.

A line is either an object that names a table and its columns, or an array that is a row of the last table named.
Models come from the migrations, so a database is read and written in the shape that it has, whatever the release.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby, islice
from typing import IO, Any

from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.models import AutoField, Field, JSONField, Model, TextField
from django.db.models.functions import Cast

from console.operations.backup.layout import BackupError

_BATCH = 200
_quoted = connection.ops.quote_name


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as of one moment, holding up no writer. `atomic` would take SQLite's write lock."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(apps: Apps, file: IO[bytes]) -> None:
    for table, model in _tables(apps).items():
        fields = model._meta.local_concrete_fields
        _write_line(file, {"table": table, "columns": [field.column for field in fields]})
        # JSON is passed on as its text, which tells `null` from no value.
        columns = [Cast(each.attname, TextField()) if isinstance(each, JSONField) else each.attname for each in fields]
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(_BATCH):
            _write_line(file, row)


def load(apps: Apps, lines: Iterable[bytes]) -> None:
    """Load rows into a database that was just migrated to `apps`."""
    tables = _tables(apps)
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            # Migrations in the same transaction have left some keys to be checked row by row.
            connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
        for heading, rows in _sections(lines):
            if (model := tables.pop(heading["table"], None)) is None:
                raise BackupError(f"it has a table too many, {heading['table']}")
            _fill(model, heading["columns"], rows)
        if tables:
            raise BackupError(f"it lacks the table {min(tables)}")
        connection.check_constraints()


def last_ids(apps: Apps) -> dict[str, int]:
    """The last id given out in each table, counting deleted rows and rows that were added since the snapshot."""
    with connection.cursor() as cursor:
        return {table: _last_id(cursor, table, column) for table, column in _counted_columns(apps)}


def continue_ids(apps: Apps, last: Mapping[str, int]) -> None:
    """Files are named by ids, so one that was given out again could hand a new row an old one's files."""
    with connection.cursor() as cursor:
        for table, column in _counted_columns(apps):
            cursor.execute(f"SELECT coalesce(max({_quoted(column)}), 0) FROM {_quoted(table)}")
            if not (number := max(cursor.fetchone()[0], last[table])):
                continue
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, number])
            else:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [_quoted(table), column, number])


def _tables(apps: Apps) -> dict[str, type[Model]]:
    return {each._meta.db_table: each for each in apps.get_models(include_auto_created=True) if not each._meta.proxy}


def _counted_columns(apps: Apps) -> list[tuple[str, str]]:
    keys = {table: model._meta.pk for table, model in _tables(apps).items()}
    return [(table, str(key.column)) for table, key in keys.items() if isinstance(key, AutoField)]


def _last_id(cursor: Any, table: str, column: str) -> int:
    if connection.vendor == "sqlite":
        cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
    else:
        cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [_quoted(table), column])
    return cursor.fetchone()[0] or 0


def _write_line(file: IO[bytes], value: object) -> None:
    file.write(json.dumps(value, default=_as_text, separators=(",", ":")).encode() + b"\n")


def _as_text(value: object) -> str:
    """Write a value as a field's `to_python` reads it.

    Django's encoder would cut the microseconds that digests cover.
    """
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _sections(lines: Iterable[bytes]) -> Iterator[tuple[dict[str, Any], Iterator[list[Any]]]]:
    heading: dict[str, Any] = {}

    def heading_of(line: Any) -> dict[str, Any]:
        nonlocal heading
        heading = line if isinstance(line, dict) else heading
        return heading

    for each, section in groupby(map(json.loads, lines), heading_of):
        yield each, (line for line in section if line is not each)


def _fill(model: type[Model], columns: list[str], rows: Iterator[list[Any]]) -> None:
    table, known = model._meta.db_table, {field.column: field for field in model._meta.local_concrete_fields}
    if sorted(columns) != sorted(map(str, known)):
        raise BackupError(f"its table {table} has other columns than its migrations give")
    fields = [known[column] for column in columns]
    places = ", ".join(["%s"] * len(columns))
    insert = f"INSERT INTO {_quoted(table)} ({', '.join(map(_quoted, columns))}) VALUES ({places})"
    with connection.cursor() as cursor:
        # A migration may have put rows there.
        cursor.execute(f"DELETE FROM {_quoted(table)}")
        while batch := list(islice(rows, _BATCH)):
            values = [[_stored(*pair, cursor.db) for pair in zip(fields, row, strict=True)] for row in batch]
            cursor.executemany(insert, values)


def _stored(field: "Field[Any, Any]", value: Any, database: Any) -> Any:
    if value is None or isinstance(field, JSONField):
        return value
    return field.get_db_prep_save(field.to_python(value), database)
