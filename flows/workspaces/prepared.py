"""Queries that most requests run, compiled once a thread.

The ORM takes several times longer to build and compile a small query than the database takes to answer it.
"""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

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


def prepared(build: Callable[Values, QuerySet[Any, Row]]) -> Callable[Values, list[Row]]:
    """`build` takes ids and texts by position, and may only put them in filters: it is called once, with blanks."""
    own = threading.local()

    @wraps(build)
    def run(*values: Any, **_: Any) -> list[Row]:
        if not hasattr(own, "run"):
            own.run = _compiled(build(*map(_Blank, range(len(values)))))  # type: ignore[call-arg, arg-type]
        return list(own.run(values))

    return run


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
