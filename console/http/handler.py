"""Django's ASGI handler, with less work around each request.

Django's own starts a thread, and so opens a database connection, for every request, and crosses between that thread and
the event loop a dozen times on the way through the middleware. Here threads are kept, and a request crosses once.
"""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from io import BytesIO
from typing import IO, Any

from asgiref.sync import ThreadSensitiveContext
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
from flows.base.rows import this_thread
from flows.base.write import UNAVAILABLE

_MOST_IDLE_THREADS = 8
_THREADS_FOR_WAITING_CALLERS = 2
_WITH_NO_BODY = (204, 304)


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


class Handler(ASGIHandler):
    request_class = _Request

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._idle: list[ThreadPoolExecutor] = []
        self._waiting_callers = asyncio.Semaphore(_THREADS_FOR_WAITING_CALLERS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with suppress(RequestAborted), ExitStack() as closing:
            request, refusal = self.create_request(scope, closing.enter_context(await self.read_body(receive)))
            try:
                response = await self._answer(request, receive) if request else refusal
            except asyncio.CancelledError:
                # The route goes on in its thread, and may yet read the body.
                closing.pop_all()
                raise
            assert response
            if response.streaming:
                await _while_connected(self._stream(response, send), receive)
            else:
                await self.send_response(response, send)

    async def _stream(self, response: HttpResponseBase, send: Any) -> None:
        """A stream may query the database as it goes. Closing it on the same thread gives that connection back."""
        with self._own_thread() as thread:
            try:
                async with ThreadSensitiveContext(executor=thread):
                    await self.send_response(response, send)
            finally:
                await asyncio.wrap_future(thread.submit(response.close))

    async def _answer(self, request: ASGIRequest, receive: Any) -> HttpResponseBase:
        began = asked = time.monotonic()
        while isinstance(response := await self._respond_in_turn(request), Held):
            deadline = began + response.seconds
            await _while_connected(hub.wait_for(response.topics, asked, deadline), receive)
            asked = time.monotonic()
            if asked >= deadline or hub.is_closed:
                request.META[HAS_WAITED] = True
        if hub.is_closed and HAS_WAITED in request.META:
            hub.last_answered_at = time.monotonic()
        return response

    async def _respond_in_turn(self, request: ASGIRequest) -> HttpResponseBase:
        """Callers that wait come in crowds, as after a restart. A thread for each would leave much memory behind."""
        async with self._waiting_callers if "wait=" in request.META["QUERY_STRING"] else nullcontext():
            return await self._respond_in_thread(request)

    async def _respond_in_thread(self, request: ASGIRequest) -> HttpResponseBase:
        with self._own_thread() as thread:
            return await asyncio.wrap_future(thread.submit(self._respond, request))

    def _respond(self, request: ASGIRequest) -> HttpResponseBase:
        """Of what Django's signals do around a request, only the care of the thread's connection is needed."""
        response = self.get_response(request)
        this_thread.database.close_if_unusable_or_obsolete()
        if not (response.streaming or response.status_code in _WITH_NO_BODY):
            # Otherwise it is sent in chunks, which costs both sides.
            response["Content-Length"] = len(response.content)  # type: ignore[attr-defined]
        return response

    @contextmanager
    def _own_thread(self) -> Iterator[ThreadPoolExecutor]:
        """Lend a thread to one request, so that a slow one holds up no other."""
        thread = self._idle.pop() if self._idle else ThreadPoolExecutor(1)
        is_free = False
        try:
            yield thread
            # A request that is cancelled may leave it busy.
            is_free = True
        finally:
            if is_free and len(self._idle) < _MOST_IDLE_THREADS:
                self._idle.append(thread)
            else:
                # Left to the garbage collector, its connection's files could stay open for a long time.
                thread.submit(connections.close_all)
                thread.shutdown(wait=False)


async def _while_connected(work: Awaitable[None], receive: Any) -> None:
    """Do the work, unless the client leaves first. After the body, that is the only message which can come."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        leaving.cancel()
    if not working.done():
        raise RequestAborted
    working.result()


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
