"""Django's ASGI handler, with less work around each request.

Django's own starts a thread, and so opens a database connection, for every request, and crosses between that thread and
the event loop a dozen times on the way through the middleware. Here threads are kept, and a request crosses once.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.http import HttpRequest, HttpResponseBase, QueryDict

_MOST_IDLE_THREADS = 8


class _Request(ASGIRequest):
    """Routes read their own bodies, as UTF-8. Django would parse forms and charsets, and fail on odd ones."""

    @property
    def POST(self) -> QueryDict:  # type: ignore[override]
        return QueryDict()

    def _set_content_type_params(self, meta: dict[str, str]) -> None:
        self.content_type = meta.get("CONTENT_TYPE", "").partition(";")[0].strip().lower()
        self.content_params = {}


class Handler(ASGIHandler):
    request_class = _Request

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._idle: list[ThreadPoolExecutor] = []

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # Each request has a thread to itself, so one that waits holds up no other.
        thread = self._idle.pop() if self._idle else ThreadPoolExecutor(1)
        async with ThreadSensitiveContext(executor=thread):
            await self.handle(scope, receive, send)
        # One that is not kept ends once nothing refers to it.
        if len(self._idle) < _MOST_IDLE_THREADS:
            self._idle.append(thread)

    async def listen_for_disconnect(self, receive: Any) -> None:
        """Ending is enough to cancel the request. In one that a shutdown cut off, nobody would collect an exception."""
        with suppress(RequestAborted):
            await super().listen_for_disconnect(receive)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)
