"""Every failure as `{detail}`, with the status that fits it."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from executions.triggers.webhooks import UnprovenError
from flows.base.errors import (
    ActionError,
    ConflictError,
    ForbiddenError,
    InvalidError,
    NotFoundError,
    TooLargeError,
    TooOftenError,
    UnreachableError,
)
from flows.base.write import UNAVAILABLE, DiskFullError

logger = logging.getLogger(__name__)

_STATUS = {
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    TooLargeError: 413,
    InvalidError: 422,
    UnreachableError: 502,
}


def handle_errors(api: NinjaAPI) -> None:
    for kind in (ActionError, HttpError, ValidationError, RequestDataTooBig, TooManyFieldsSent, *UNAVAILABLE):
        api.add_exception_handler(kind, respond)
    api.add_decorator(_reading_again)


def _reading_again(view: Callable[..., Any]) -> Callable[..., Any]:
    """Run a GET once more if a row or a file was deleted under it, which can happen since reads hold no lock."""

    @wraps(view)
    def read(request: HttpRequest, **arguments: Any) -> Any:
        if request.method == "GET":
            with suppress(ObjectDoesNotExist, FileNotFoundError):
                return view(request, **arguments)
        return view(request, **arguments)

    return read


def respond(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, UNAVAILABLE):
        return _unavailable(error)
    match error:
        case InvalidError() if error.diagnostics:
            diagnostics = [diagnostic.as_data() for diagnostic in error.diagnostics]
            return JsonResponse({"detail": str(error), "diagnostics": diagnostics}, status=422)
        case UnprovenError():
            return unauthorized(str(error))
        case TooOftenError():
            return problem(429, str(error), {"Retry-After": str(error.wait_seconds)})
        case ActionError():
            return problem(next(status for kind, status in _STATUS.items() if isinstance(error, kind)), str(error))
        case RequestDataTooBig():
            return problem(413, "The request's body is over the limit of 13 MiB.")
        case TooManyFieldsSent():
            return problem(422, "The address has over 1,000 parameters.")
        case ValidationError():
            return problem(422, " ".join(map(_in_words, error.errors[:10])))
        case AuthenticationError():
            return unauthorized("Sign in, or send a valid token as `Authorization: Bearer TOKEN`.")
    # Ninja wraps whatever the parser raises.
    return respond(request, error.__cause__) if error.__cause__ else problem(error.status_code, str(error))


def _unavailable(error: Exception) -> JsonResponse:
    if isinstance(error, DiskFullError):
        return problem(503, str(error))
    logger.error("A request could not use the database: %s", error)
    detail = "The database is away, full or busy. Try again; the server's log has the cause."
    return problem(503, detail, {"Retry-After": "1"})


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def unauthorized(detail: str, challenge: str = "Bearer") -> JsonResponse:
    return problem(401, detail, {"WWW-Authenticate": challenge})


def _in_words(error: dict[str, Any]) -> str:
    place, *path = error["loc"]
    # After "body" comes the name of the route's parameter, which means nothing to the caller.
    field = ".".join(map(str, path[1:] if place in ("body", "query") and len(path) > 1 else path))
    if place == "body" and len(path) == 1:
        return "The request needs a JSON object as its body."
    if error["type"] == "extra_forbidden":
        return f"There is no field {field[:64]!r}."
    return f"{field[:64]}: {error['msg']}."
