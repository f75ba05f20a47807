"""The statements that every step or request runs, with their SQL built once. Everything else uses the ORM.

The ORM takes several times longer to build and compile a small query than the database takes to answer it, and has no
way to keep the result. This is the only module that reads the ORM's compiler. Names in the SQL come from the models
alone, and values travel as parameters.
"""

import json
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, cached_property, lru_cache, partial
from itertools import count, islice
from operator import methodcaller
from typing import Any, Generic, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet, ObjectDoesNotExist
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import (
    BooleanField,
    CharField,
    DateTimeField,
    Expression,
    Field,
    IntegerField,
    JSONField,
    Model,
    QuerySet,
    TextField,
)
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=Model)
Values = ParamSpec("Values")
Found = TypeVar("Found", bound=Model | tuple[Any, ...])
# The place of a column in a row, and what makes its stored value into a Python value.
_Converters = list[tuple[int, Callable[[Any], Any]]]

_ROWS_A_STATEMENT = 16
_SIZES_KEPT = 32
_DECODE, _ENCODE = json.JSONDecoder().raw_decode, json.JSONEncoder(check_circular=False).encode
_FETCH_ALL = methodcaller("fetchall")
_SINGLE = (str, int, type(None), datetime)


class _ThisThread(threading.local):
    """Django takes longer to find a thread's connection than SQLite takes to answer on it."""

    @cached_property
    def database(self) -> BaseDatabaseWrapper:
        return connections[DEFAULT_DB_ALIAS]


this_thread = _ThisThread()


def new(model: type[Row], **values: object) -> Row:
    """Like `model(**values)`, which takes longer than inserting the row."""
    constants, factories = _defaults(model)
    row = model.__new__(model)
    columns = vars(row)
    columns.update(constants, _state=ModelState())
    for name, make in factories:
        columns[name] = make()
    for name, value in values.items():
        if name in columns:
            columns[name] = value
        else:
            getattr(model, name).__set__(row, value)
    return row


def fetch(model: type[Row], pk: int, *, lock: bool = False) -> Row | None:
    found = _select(_select_sql(model, lock), [pk], _model_converters(model))
    return _instance(model, _fields(model), found[0]) if found else None


def refresh(row: Model, *names: str) -> None:
    """Read these plain columns again."""
    if (stored := fetch(type(row), row.pk)) is None:
        raise ObjectDoesNotExist
    vars(row).update({name: getattr(stored, name) for name in names})


def update(model: type[Model], where: Mapping[str, object], **values: object) -> int:
    """Set `values` in the rows that equal `where`, and return how many there were."""
    parameters = _for_database(model, (*values, *where), (*values.values(), *where.values()))
    return int(_execute(_update_sql(model, tuple(values), tuple(where)), parameters).rowcount)


def insert(row: Model) -> None:
    """Save a new row, and give it an id if it has none."""
    model = type(row)
    names = _inserted(model)
    sql = _insert_sql(model, names, 1)
    parameters = _for_database(model, names, map(vars(row).__getitem__, names))
    if returning := _returning(model):
        [[row.pk]] = _select(sql + returning, parameters, [])
    else:
        cursor = _execute(sql, parameters)
        row.pk = cursor.lastrowid if row.pk is None else row.pk
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_many(model: type[Model], rows: Sequence[Mapping[str, object]], *, ignore_conflicts: bool = False) -> None:
    """Insert rows that all have the same fields, in the same order."""
    ending = " ON CONFLICT DO NOTHING" if ignore_conflicts else ""
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        batch = rows[start : start + _ROWS_A_STATEMENT]
        names = tuple(batch[0])
        parameters = _for_database(model, names * len(batch), [value for row in batch for value in row.values()])
        _execute(_insert_sql(model, names, len(batch)) + ending, parameters)


def delete(model: type[Model], where: Mapping[str, object]) -> None:
    """Delete the rows that equal `where`. Nothing cascades, so it is for rows that no other refers to."""
    sql = f'DELETE FROM "{model._meta.db_table}" WHERE {_equalities(model, tuple(where), " AND ")}'
    _execute(sql, _for_database(model, tuple(where), where.values()))


def _execute(sql: str, parameters: Sequence[Any], read: Callable[[Any], Any] | None = None) -> Any:
    """Return the cursor, or what `read` takes from it. Django's own cursor takes longer than the statement does."""
    database = this_thread.database
    try:
        if (
            not database.connection
            or database.needs_rollback
            or database.force_debug_cursor
            or database.execute_wrappers
        ):
            cursor = database.cursor()
            cursor.execute(sql, parameters)
        else:
            cursor = database.connection.execute(_for_driver(sql, len(parameters)), parameters)
        return read(cursor) if read else cursor
    except Exception:
        with database.wrap_database_errors:
            raise


@cache
def _for_driver(sql: str, parameters: int) -> str:
    return sql % (("?",) * parameters) if _unopened().vendor == "sqlite" else sql


def _instance(model: type[Row], names: Iterable[str], values: Iterable[Any]) -> Row:
    """It is filled as unpickling does it, since `from_db` takes longer than the query."""
    row = model.__new__(model)
    row.__dict__.update(zip(names, values, strict=True), _state=ModelState())
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def _for_database(model: type[Model], names: tuple[str, ...], values: Iterable[object]) -> list[Any]:
    parameters = list(values)
    for place, encode in _encoders(model, names):
        if parameters[place] is not None:
            parameters[place] = encode(parameters[place])
    return parameters


@cache
def _encoders(model: type[Model], names: tuple[str, ...]) -> _Converters:
    """Both drivers take texts, numbers and booleans as they are, and both databases hold JSON as text."""
    encoders: _Converters = []
    for place, field in enumerate(map(_fields(model).__getitem__, names)):
        if isinstance(field, JSONField):
            encoders.append((place, _json_text))
        elif isinstance(field, DateTimeField):
            encoders.append((place, _stored_time))
        elif not isinstance(getattr(field, "target_field", field), CharField | TextField | IntegerField | BooleanField):
            encoders.append((place, partial(field.get_db_prep_save, connection=_unopened())))
    return encoders


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, object], list[tuple[str, Callable[[], object]]]]:
    fields = _fields(model).items()
    factories = [(name, field.default) for name, field in fields if field.has_default() and callable(field.default)]
    return {name: field.get_default() for name, field in fields}, factories


@cache
def _inserted(model: type[Model]) -> tuple[str, ...]:
    return tuple(name for name in _fields(model) if name != "id")


@cache
def _unopened() -> BaseDatabaseWrapper:
    """A connection for the encoders and converters that are kept for good. It is never opened, so needs no closing."""
    return connections.create_connection(DEFAULT_DB_ALIAS)


@cache
def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {field.attname: field for field in model._meta.concrete_fields}


def _select(sql: str, parameters: Sequence[Any], converters: _Converters) -> list[list[Any]]:
    rows = list(map(list, _execute(sql, parameters, _FETCH_ALL)))
    for row in rows:
        for place, convert in converters:
            if row[place] is not None:
                row[place] = convert(row[place])
    return rows


def _converters(columns: Sequence[Any]) -> _Converters:
    return [(place, convert) for place, column in enumerate(columns) for convert in _converters_of(column)]


def _converters_of(column: Any) -> list[Callable[[Any], Any]]:
    """Most columns that need any hold JSON or a time, for which Django's general ones take several times as long."""
    database, field = _unopened(), getattr(column, "target", None)
    if isinstance(field, JSONField):
        return [_json_value]
    general = database.ops.get_db_converters(column) + column.get_db_converters(database)
    if general and isinstance(field, DateTimeField):
        return [methodcaller("replace", tzinfo=UTC)]
    if general and isinstance(field, BooleanField):
        return [bool]
    return [partial(_convert, each, column, database) for each in general]


def _json_value(text: str) -> Any:
    return {} if text == "{}" else _DECODE(text)[0]


def _json_text(value: object) -> str:
    """Most of a row's JSON columns are empty."""
    return "{}" if value == {} else _ENCODE(value)


def _convert(converter: Callable[..., Any], column: Any, database: BaseDatabaseWrapper, value: Any) -> Any:
    return converter(value, column, database)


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
def _insert_sql(model: type[Model], names: Sequence[str], size: int) -> str:
    columns, places = ", ".join(_columns(model, names)), ", ".join(["%s"] * len(names))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ' + ", ".join([f"({places})"] * size)


@cache
def _returning(model: type[Model]) -> str:
    can_return = connections[DEFAULT_DB_ALIAS].features.can_return_columns_from_insert
    return " RETURNING id" if can_return and "id" in _fields(model) else ""


def _columns(model: type[Model], names: Sequence[str]) -> list[str]:
    return [f'"{_fields(model)[name].column}"' for name in names]


def prepared(build: Callable[Values, QuerySet[Any, Found]]) -> "Prepared[Values, Found]":
    """Decorate a function that builds a query for model instances or, with `values_list`, for tuples.

    The function is called with placeholders, so it may only put its arguments in filters. The arguments are ids, texts
    and times, given by position. A collection of ids or texts serves an `__in` filter, with SQL for each size.
    """
    return Prepared(build)


class Prepared(Generic[Values, Found]):
    def __init__(self, build: Callable[..., QuerySet[Any, Found]]) -> None:
        self._build = build
        self._compiled = lru_cache(_SIZES_KEPT)(self._compile_for)

    def __call__(self, *values: Values.args, **_: Values.kwargs) -> list[Found]:
        value: Any
        sizes: list[int | None] = []
        parameters: list[object] = []
        for value in values:
            if isinstance(value, _SINGLE):
                sizes.append(None)
                parameters.append(_stored_time(value) if isinstance(value, datetime) else value)
            else:
                sizes.append(len(value))
                parameters += value
        return self._compiled(*sizes)(parameters)

    def _compile_for(self, *sizes: int | None) -> Callable[[Sequence[object]], list[Found]]:
        places = map(_Placeholder, count())
        try:
            return _compile(self._build(*(next(places) if n is None else list(islice(places, n)) for n in sizes)))
        except EmptyResultSet:
            return lambda _: []

    def first(self, *values: Values.args, **named: Values.kwargs) -> Found | None:
        return next(iter(self(*values, **named)), None)


class _Placeholder(Expression):
    """Stands for one argument in the query, and then among the parameters of its SQL."""

    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


# A transition writes the same time to a dozen columns.
@lru_cache(maxsize=16)
def _stored_time(value: datetime) -> object:
    """As Django stores it. SQLite has no type for times, and holds the text of one in UTC."""
    return str(value.astimezone(UTC).replace(tzinfo=None)) if _unopened().vendor == "sqlite" else value


def _compile(queryset: QuerySet[Any, Any]) -> Callable[[Sequence[object]], list[Any]]:
    compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    converters = _converters([column for column, *_ in compiler.select])
    gives_instances = queryset.query.default_cols
    make = _instance_maker(compiler, compiler.klass_info, compiler.annotation_col_map) if gives_instances else tuple

    def run(values: Sequence[object]) -> list[Any]:
        filled = [values[each.place] if isinstance(each, _Placeholder) else each for each in parameters]
        return [make(row) for row in _select(sql, filled, converters)]

    return run


def _instance_maker(compiler: Any, info: Any, annotations: Mapping[str, int]) -> Callable[[list[Any]], Model | None]:
    """Return a function that makes a row into an instance, with its annotations and `select_related` objects."""
    model, places = info["model"], info["select_fields"]
    columns = {compiler.select[place][0].target.attname: place for place in places} | dict(annotations)
    related = [(each, _instance_maker(compiler, each, {})) for each in info.get("related_klass_infos", ())]
    key = columns[model._meta.pk.attname]

    def make(row: list[Any]) -> Model | None:
        if row[key] is None:
            return None
        instance: Model = _instance(model, columns, map(row.__getitem__, columns.values()))
        for relation, make_other in related:
            relation["local_setter"](instance, other := make_other(row))
            if other:
                relation["remote_setter"](other, instance)
        return instance

    return make
