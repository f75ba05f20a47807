"""The few statements by id that every step and every start runs, with their SQL built once.

The ORM takes several times longer to compile one of these than the database takes to run it, and a step runs a
dozen. Everything else uses the ORM. Names come from the models alone, and values travel as parameters.

Queries that most requests run, compiled once a thread.

The ORM takes several times longer to build and compile a small query than the database takes to answer it.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=Model)

_ROWS_A_STATEMENT = 16
_PLAIN = (str, int, type(None))

Values = ParamSpec("Values")
Found = TypeVar("Found")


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
    # As unpickling does it. `from_db` takes longer than the query.
    row = model.__new__(model)
    row.__dict__.update(zip(fields, values, strict=True), _state=ModelState())
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(model: type[Model], where: Mapping[str, object], **values: object) -> int:
    """Sets `values` in the rows that equal `where`, and returns how many there were."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        parameters = _prepared(database, model, values) + _prepared(database, model, where)
        cursor.execute(_update_sql(model, tuple(values), tuple(where)), parameters)
        return int(cursor.rowcount)


def insert(row: Model) -> None:
    """Saves a new row, and gives it an id if it has none."""
    database, model = connections[DEFAULT_DB_ALIAS], type(row)
    values = {name: getattr(row, name) for name in _fields(model) if name != "id"}
    with database.cursor() as cursor:
        cursor.execute(_insert_sql(model, tuple(values), 1) + _returning(model), _prepared(database, model, values))
        if row.pk is None:
            row.pk = cursor.fetchall()[0][0] if _returning(model) else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_many(model: type[Model], rows: Sequence[Mapping[str, object]]) -> None:
    """Each row gives the same fields, in the same order."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            batch = rows[start : start + _ROWS_A_STATEMENT]
            parameters = [value for row in batch for value in _prepared(database, model, row)]
            cursor.execute(_insert_sql(model, tuple(rows[0]), len(batch)), parameters)


def _prepared(database: BaseDatabaseWrapper, model: type[Model], values: Mapping[str, object]) -> list[Any]:
    fields = _fields(model)
    return [
        value if type(value) in _PLAIN else fields[name].get_db_prep_save(value, database)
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
def _insert_sql(model: type[Model], names: Sequence[str], count: int) -> str:
    columns, places = ", ".join(_columns(model, names)), ", ".join(["%s"] * len(names))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ' + ", ".join([f"({places})"] * count)


@cache
def _returning(model: type[Model]) -> str:
    can_return = connections[DEFAULT_DB_ALIAS].features.can_return_columns_from_insert
    return " RETURNING id" if can_return and "id" in _fields(model) else ""


def _columns(model: type[Model], names: Sequence[str]) -> list[str]:
    return [f'"{_fields(model)[name].column}"' for name in names]


class _Blank(Expression):
    """Stands for one argument in the query, and then among the parameters of its SQL."""

    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[Values, Found]):
    def __init__(self, build: Callable[..., QuerySet[Any, Found]]) -> None:
        self._build = build
        self._per_thread = threading.local()

    def __call__(self, *values: Values.args, **_: Values.kwargs) -> list[Found]:
        if not hasattr(self._per_thread, "run"):
            self._per_thread.run = _compiled(self._build(*map(_Blank, range(len(values)))))
        return list(self._per_thread.run(tuple(map(_as_parameter, values))))

    def first(self, *values: Values.args, **named: Values.kwargs) -> Found | None:
        return next(iter(self(*values, **named)), None)


def prepared(build: Callable[Values, QuerySet[Any, Found]]) -> Prepared[Values, Found]:
    """`build` is called once, with blanks, so it may only put its arguments in filters.

    They are ids, texts and times, given by position.
    """
    return Prepared(build)


def _as_parameter(value: object) -> object:
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def _compiled(rows: Any) -> Callable[[tuple[object, ...]], Any]:
    compiler = rows.query.get_compiler(using=rows.db)
    sql, parameters = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    compiler.get_converters = lambda _: converters
    rows.query.get_compiler = lambda *_, **__: compiler

    def run(values: tuple[object, ...]) -> Any:
        filled = [values[each.place] if isinstance(each, _Blank) else each for each in parameters]
        compiler.as_sql = lambda: (sql, filled)
        return rows._iterable_class(rows)

    return run
