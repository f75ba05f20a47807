"""The statements that every step or request runs, with their SQL built once. Everything else uses the ORM.

The ORM takes several times longer to build and compile a small query than the database takes to answer it, and has no
way to keep the result. This is the only module that reads the ORM's compiler. Names in the SQL come from the models
alone, and values travel as parameters.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import DateTimeField, Expression, Field, JSONField, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

Row = TypeVar("Row", bound=Model)
Values = ParamSpec("Values")
Found = TypeVar("Found", bound=Model | tuple[Any, ...])
# The place of a column in a row, the column, and what makes its stored value into a Python value.
_Converters = list[tuple[int, Any, Callable[..., Any]]]

_ROWS_A_STATEMENT = 16
_PLAIN = (str, int, type(None))


def fetch(model: type[Row], pk: int, *, lock: bool = False) -> Row | None:
    found = _select(_select_sql(model, lock), [pk], _model_converters(model))
    if not found:
        return None
    # The instance is filled as unpickling does it, since `from_db` takes longer than the query.
    row = model.__new__(model)
    row.__dict__.update(zip(_fields(model), found[0], strict=True), _state=ModelState())
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(model: type[Model], where: Mapping[str, object], **values: object) -> int:
    """Set `values` in the rows that equal `where`, and return how many there were."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        parameters = _for_database(model, values) + _for_database(model, where)
        cursor.execute(_update_sql(model, tuple(values), tuple(where)), parameters)
        return int(cursor.rowcount)


def insert(row: Model) -> None:
    """Save a new row, and give it an id if it has none."""
    database, model = connections[DEFAULT_DB_ALIAS], type(row)
    values = {name: getattr(row, name) for name in _fields(model) if name != "id"}
    with database.cursor() as cursor:
        cursor.execute(_insert_sql(model, tuple(values), 1) + _returning(model), _for_database(model, values))
        if row.pk is None:
            row.pk = cursor.fetchall()[0][0] if _returning(model) else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_many(model: type[Model], rows: Sequence[Mapping[str, object]], *, ignore_conflicts: bool = False) -> None:
    """Insert rows that all have the same fields, in the same order."""
    ending = " ON CONFLICT DO NOTHING" if ignore_conflicts else ""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            batch = rows[start : start + _ROWS_A_STATEMENT]
            parameters = [value for row in batch for value in _for_database(model, row)]
            cursor.execute(_insert_sql(model, tuple(rows[0]), len(batch)) + ending, parameters)


def delete(model: type[Model], where: Mapping[str, object]) -> None:
    """Delete the rows that equal `where`. Nothing cascades, so it is for rows that no other refers to."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        sql = f'DELETE FROM "{model._meta.db_table}" WHERE {_equalities(model, tuple(where), " AND ")}'
        cursor.execute(sql, _for_database(model, where))


def _for_database(model: type[Model], values: Mapping[str, object]) -> list[Any]:
    encoders = _encoders(model)
    return [value if type(value) in _PLAIN else encoders[name](value) for name, value in values.items()]


@cache
def _encoders(model: type[Model]) -> dict[str, Callable[[Any], Any]]:
    def encoder(field: "Field[Any, Any]") -> Callable[[Any], Any]:
        # Both databases hold JSON as text.
        if isinstance(field, JSONField):
            return json.dumps
        return (
            _as_parameter
            if isinstance(field, DateTimeField)
            else partial(field.get_db_prep_save, connection=_unopened())
        )

    return {name: encoder(field) for name, field in _fields(model).items()}


@cache
def _unopened() -> BaseDatabaseWrapper:
    """A connection for the encoders and converters that are kept for good. It is never opened, so needs no closing."""
    return connections.create_connection(DEFAULT_DB_ALIAS)


@cache
def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {field.attname: field for field in model._meta.concrete_fields}


def _select(sql: str, parameters: Sequence[Any], converters: _Converters) -> list[list[Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        cursor.execute(sql, parameters)
        rows = [list(row) for row in cursor.fetchall()]
    for row in rows:
        for place, column, convert in converters:
            row[place] = convert(row[place], column, database)
    return rows


def _converters(columns: Sequence[Any]) -> _Converters:
    database = _unopened()
    return [
        (place, column, convert)
        for place, column in enumerate(columns)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]


@cache
def _model_converters(model: type[Model]) -> _Converters:
    return _converters([field.cached_col for field in _fields(model).values()])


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
    assignments, conditions = _equalities(model, changed, ", "), _equalities(model, matched, " AND ")
    return f'UPDATE "{model._meta.db_table}" SET {assignments} WHERE {conditions}'


def _equalities(model: type[Model], names: Sequence[str], separator: str) -> str:
    return separator.join(f"{column} = %s" for column in _columns(model, names))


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


def prepared(build: Callable[Values, QuerySet[Any, Found]]) -> "Prepared[Values, Found]":
    """Decorate a function that builds a query for model instances or, with `values_list`, for tuples.

    The function is called once, with placeholders, so it may only put its arguments in filters. The arguments are ids,
    texts and times, given by position.
    """
    return Prepared(build)


class Prepared(Generic[Values, Found]):
    def __init__(self, build: Callable[..., QuerySet[Any, Found]]) -> None:
        self._build = build
        self._run: Callable[[Sequence[object]], list[Found]] | None = None

    def __call__(self, *values: Values.args, **_: Values.kwargs) -> list[Found]:
        self._run = self._run or _compile(self._build(*map(_Placeholder, range(len(values)))))
        return self._run([_as_parameter(value) for value in values])

    def first(self, *values: Values.args, **named: Values.kwargs) -> Found | None:
        return next(iter(self(*values, **named)), None)


class _Placeholder(Expression):
    """Stands for one argument in the query, and then among the parameters of its SQL."""

    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def _as_parameter(value: object) -> object:
    return _stored_time(value) if isinstance(value, datetime) else value


# A transition writes the same time to a dozen columns.
@lru_cache(maxsize=16)
def _stored_time(value: datetime) -> object:
    return _unopened().ops.adapt_datetimefield_value(value)


def _compile(queryset: QuerySet[Any, Any]) -> Callable[[Sequence[object]], list[Any]]:
    compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    converters = _converters([column for column, *_ in compiler.select])
    make = _instance_maker(compiler) if queryset.query.default_cols else tuple

    def run(values: Sequence[object]) -> list[Any]:
        filled = [values[each.place] if isinstance(each, _Placeholder) else each for each in parameters]
        return [make(row) for row in _select(sql, filled, converters)]

    return run


def _instance_maker(compiler: Any) -> Callable[[list[Any]], Model]:
    """Return a function that makes a row into an instance, with its annotations and `select_related` objects."""
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[place][0].target.attname for place in places]
    populators = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)
    annotations = compiler.annotation_col_map

    def make(row: list[Any]) -> Model:
        instance: Model = model.from_db(DEFAULT_DB_ALIAS, names, [row[place] for place in places])
        for populator in populators:
            populator.populate(row, instance)
        for name, place in annotations.items():
            setattr(instance, name, row[place])
        return instance

    return make
