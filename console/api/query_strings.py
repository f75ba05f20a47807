"""Refusing the query parameters that ninja would drop in silence. `?stat=Failed` would list every execution."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

from django.http import HttpRequest, QueryDict
from ninja import Router
from ninja.operation import Operation
from ninja.params.models import QueryModel

from flows.base.errors import InvalidError
from flows.language.suggestions import nearest
from flows.language.wording import did_you_mean, listed, quoted


def with_strict_queries(router: Router) -> Router:
    """Make each route check its query string, after its auth and before it does anything."""
    for path in router.path_operations.values():
        for operation in path.operations:
            operation.view_func = _checking(operation)
    return router


def _checking(operation: Operation) -> Callable[..., Any]:
    view = operation.view_func
    model = next((model for model in operation.models if issubclass(model, QueryModel)), None)
    known, lists = getattr(model, "__ninja_flatten_map__", ()), getattr(model, "__ninja_collection_fields__", ())

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        _check(request.GET, known, lists)
        return view(request, **arguments)

    return checked


def _check(query: QueryDict, known: Collection[str], lists: Collection[str]) -> None:
    for name, values in query.lists():
        if name not in known:
            takes = f"This route takes {listed(known, 'and')}." if known else "This route takes none."
            raise InvalidError(
                f"There is no query parameter {quoted(name)}. {did_you_mean(nearest(name, known), takes)}"
            )
        if name not in lists and len(set(values)) > 1:
            raise InvalidError(f"The query parameter {quoted(name)} takes one value, and has several. Keep one.")


def pairs_in(parameter: str, texts: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name, equals, value in (text.partition("=") for text in texts):
        if not equals or pairs.setdefault(name, value) != value:
            raise InvalidError(f"`{parameter}` takes NAME=VALUE, with one value for each name.")
    return pairs
