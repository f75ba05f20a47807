"""Queries that most requests run, compiled once a thread.

The ORM takes several times longer to build and compile a small query than the database takes to answer it.
"""

import threading
from collections.abc import Callable
from datetime import datetime
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import connection
from django.db.models import Expression, Field, QuerySet

Values = ParamSpec("Values")
Row = TypeVar("Row")


class _Blank(Expression):
    """Stands for one argument in the query, and then among the parameters of its SQL."""

    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[Values, Row]):
    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self._build = build
        self._per_thread = threading.local()

    def __call__(self, *values: Values.args, **_: Values.kwargs) -> list[Row]:
        if not hasattr(self._per_thread, "run"):
            self._per_thread.run = _compiled(self._build(*map(_Blank, range(len(values)))))
        return list(self._per_thread.run(tuple(map(_as_parameter, values))))

    def first(self, *values: Values.args, **named: Values.kwargs) -> Row | None:
        return next(iter(self(*values, **named)), None)


def prepared(build: Callable[Values, QuerySet[Any, Row]]) -> Prepared[Values, Row]:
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
