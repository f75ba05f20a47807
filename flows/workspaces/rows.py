"""The few statements by id that every step and every start runs, with their SQL built once.

The ORM takes several times longer to compile one of these than the database takes to run it, and a step runs a
dozen. Everything else uses the ORM. Names come from the models alone, and values travel as parameters.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model

Row = TypeVar("Row", bound=Model)


def fetch(model: type[Row], pk: int, *, lock: bool = False) -> Row | None:
    database, fields = connections[DEFAULT_DB_ALIAS], _fields(model)
    with database.cursor() as cursor:
        cursor.execute(_select_sql(model, lock), [pk])
        found = cursor.fetchone()
    if found is None:
        return None
    values = list(found)
    for place, column, convert in _converters(model):
        values[place] = convert(values[place], column, database)
    return model.from_db(DEFAULT_DB_ALIAS, list(fields), values)


def update(model: type[Model], where: Mapping[str, object], **values: object) -> int:
    """Sets `values` in the rows that equal `where`, and returns how many there were."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        parameters = _prepared(database, model, values) + _prepared(database, model, where)
        cursor.execute(_update_sql(model, tuple(values), tuple(where)), parameters)
        return int(cursor.rowcount)


def insert(*rows: Model) -> None:
    """Saves new rows, and gives an id to each that has none."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        for row in rows:
            values = {name: getattr(row, name) for name in _fields(type(row)) if name != "id"}
            cursor.execute(_insert_sql(type(row), tuple(values)), _prepared(database, type(row), values))
            if row.pk is None:
                row.pk = cursor.fetchall()[0][0] if _returning(type(row)) else cursor.lastrowid
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def _prepared(database: BaseDatabaseWrapper, model: type[Model], values: Mapping[str, object]) -> list[Any]:
    fields = _fields(model)
    return [
        value if type(value) in (str, int) else fields[name].get_db_prep_save(value, database)
        for name, value in values.items()
    ]


@cache
def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {field.attname: field for field in model._meta.concrete_fields}


@cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Callable[..., Any]]]:
    operations = connections[DEFAULT_DB_ALIAS].ops
    columns = [field.cached_col for field in _fields(model).values()]
    return [
        (place, column, convert)
        for place, column in enumerate(columns)
        for convert in operations.get_db_converters(column) + column.get_db_converters(operations.connection)
    ]


@cache
def _select_sql(model: type[Model], lock: bool) -> str:
    # SQLite's transaction locks everything. NO KEY lets a relative insert a wake-up for a row that is locked.
    can_lock = connections[DEFAULT_DB_ALIAS].features.has_select_for_no_key_update
    columns = ", ".join(_columns(model, tuple(_fields(model))))
    return f'SELECT {columns} FROM "{model._meta.db_table}" WHERE id = %s' + (
        " FOR NO KEY UPDATE" if lock and can_lock else ""
    )


@cache
def _update_sql(model: type[Model], changed: Sequence[str], matched: Sequence[str]) -> str:
    assignments = ", ".join(f"{column} = %s" for column in _columns(model, changed))
    conditions = " AND ".join(f"{column} = %s" for column in _columns(model, matched))
    return f'UPDATE "{model._meta.db_table}" SET {assignments} WHERE {conditions}'


@cache
def _insert_sql(model: type[Model], names: Sequence[str]) -> str:
    columns, places = ", ".join(_columns(model, names)), ", ".join(["%s"] * len(names))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({places}){_returning(model)}'


@cache
def _returning(model: type[Model]) -> str:
    can_return = connections[DEFAULT_DB_ALIAS].features.can_return_columns_from_insert
    return " RETURNING id" if can_return and "id" in _fields(model) else ""


def _columns(model: type[Model], names: Sequence[str]) -> list[str]:
    return [f'"{_fields(model)[name].column}"' for name in names]
