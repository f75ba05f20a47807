"""Django's ASGI handler, with less work around each request.

Django's own starts a thread, and so opens a database connection, for every request, and crosses between that thread and
the event loop a dozen times on the way through the middleware. Here threads are kept, and a request crosses once.
"""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import connections
from django.http import HttpRequest, HttpResponseBase, QueryDict

from console.live.hub import HAS_WAITED, Held, hub

_MOST_IDLE_THREADS = 8


class _Request(ASGIRequest):
    """Routes read their own bodies, as UTF-8. Django would parse forms and charsets, and fail on odd ones."""

    @property
    def POST(self) -> QueryDict:  # type: ignore[override]
        return QueryDict()

    def _set_content_type_params(self, meta: dict[str, str]) -> None:
        self.content_type = meta.get("CONTENT_TYPE", "").partition(";")[0].strip().lower()
        self.content_params = {}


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
        """Ending is enough to cancel the request. In one that a shutdown cut off, nobody would collect an exception."""
        with suppress(RequestAborted):
            await super().listen_for_disconnect(receive)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        response = await sync_to_async(self.get_response)(request)
        if not isinstance(response, Held):
            return response
        await hub.wait_for_end(response, _thread.get().give_back)
        request.META[HAS_WAITED] = True
        return await sync_to_async(self.get_response)(request)
