"""Django's ASGI handler, with less work around each request.

Django's own starts a thread, and so opens a database connection, for every request, and crosses between that thread and
the event loop a dozen times on the way through the middleware. Here threads are kept, and a request crosses once.
"""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from io import BytesIO
from typing import IO, Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import connections
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse, QueryDict
from django.urls import resolve
from ninja.errors import AuthenticationError

from console.api.auth import EDITORS
from console.api.errors import respond
from console.http.middleware import guard
from console.live.hub import HAS_WAITED, Held, hub
from flows.base.errors import ActionError
from flows.base.write import UNAVAILABLE

_MOST_IDLE_THREADS = 8


class _Request(ASGIRequest):
    """Routes read their own bodies, as UTF-8. Django would parse forms and charsets, and fail on odd ones."""

    def __init__(self, scope: Any, body: IO[bytes]) -> None:
        others = [header for header in scope["headers"] if header[0] != b"content-type"]
        super().__init__(scope | {"headers": others}, body)
        if given := [value.decode("latin1") for name, value in scope["headers"] if name == b"content-type"]:
            self.META["CONTENT_TYPE"] = ",".join(given)
            self.content_type = self.META["CONTENT_TYPE"].partition(";")[0].strip().lower()

    @property
    def POST(self) -> QueryDict:  # type: ignore[override]
        return QueryDict()


class _Thread(Executor):
    """A request's own thread, so that a slow one holds up no other. It is taken at the first call that needs it."""

    def __init__(self, idle: list[ThreadPoolExecutor]) -> None:
        self._idle = idle
        self._taken: ThreadPoolExecutor | None = None

    def submit(self, call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        self._taken = self._taken or (self._idle.pop() if self._idle else ThreadPoolExecutor(1))
        return self._taken.submit(call, *args, **kwargs)

    def give_back(self) -> None:
        thread, self._taken = self._taken, None
        if thread and len(self._idle) < _MOST_IDLE_THREADS:
            self._idle.append(thread)
        elif thread:
            # Left to the garbage collector, its connection's files could stay open for a long time.
            thread.submit(connections.close_all)
            thread.shutdown(wait=False)


_thread: ContextVar[_Thread] = ContextVar("thread")


class Handler(ASGIHandler):
    request_class = _Request

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._idle: list[ThreadPoolExecutor] = []

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        _thread.set(thread := _Thread(self._idle))
        async with ThreadSensitiveContext(executor=thread):
            await self.handle(scope, receive, send)
        thread.give_back()

    async def listen_for_disconnect(self, receive: Any) -> None:
        """Returning cancels the request just as raising does, and after a shutdown nobody would catch the exception."""
        with suppress(RequestAborted):
            await super().listen_for_disconnect(receive)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        response = await sync_to_async(self.get_response)(request)
        if not isinstance(response, Held):
            return response
        await hub.wait_for_end(response, _thread.get().give_back)
        request.META[HAS_WAITED] = True
        return await sync_to_async(self.get_response)(request)


def refusal_of_upload(path: str, headers: list[tuple[bytes, bytes]]) -> JsonResponse | None:
    """Check the credentials of an upload whose body is still arriving. Return the error, if its sender is no editor."""
    request = _Request({"method": "POST", "path": path, "headers": headers}, BytesIO())
    request.resolver_match = resolve(path)
    try:
        response = guard(SessionMiddleware(AuthenticationMiddleware(_admit_editor)))(request)  # type: ignore[arg-type]
    finally:
        connections.close_all()
    return response if isinstance(response, JsonResponse) else None


def _admit_editor(request: HttpRequest) -> HttpResponse:
    try:
        is_admitted = any(authenticate(request) for authenticate in EDITORS)
    except (ActionError, *UNAVAILABLE) as error:
        return respond(request, error)
    return HttpResponse() if is_admitted else respond(request, AuthenticationError())
