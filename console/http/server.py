"""Daphne, extended to stream large bodies in both directions and to drain before it stops."""

import asyncio
import io
import signal
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from daphne.ws_protocol import WebSocketProtocol
from twisted.internet import reactor
from twisted.internet.defer import Deferred

from console.http.asgi import application
from console.http.request_limits import LimitedChannel
from console.live.hub import hub
from executions.content.members import CHUNK_BYTES

# Yields how long to pause, for as long as the server must go on serving.
Drain = Callable[[], Iterator[float]]

_BODY = "sayso.body"
_LAST_ANSWERS_SECONDS = 1
_POLL_SECONDS = 0.01


class _Writable(asyncio.Event):
    """Set while a connection can take more bytes. The methods are those of a Twisted push producer."""

    pauseProducing = asyncio.Event.clear
    resumeProducing = stopProducing = asyncio.Event.set


async def _with_body_from_disk(
    scope: Any, receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
) -> None:
    if (body := scope.pop(_BODY, None)) is None:
        await application(scope, receive, send)
        return

    async def receive_next() -> Any:
        if not body.closed and (chunk := await asyncio.to_thread(body.read, CHUNK_BYTES)):
            return {"type": "http.request", "body": chunk, "more_body": True}
        body.close()
        # Daphne's own message ends the body, with nothing more in it.
        return await receive()

    with body:
        await application(scope, receive_next, send)


class _Server(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int, on_listening: Callable[[], None], drain: Drain) -> None:
        endpoints = build_endpoint_description_strings(host=host, port=port)
        super().__init__(_with_body_from_disk, endpoints, server_name="sayso")
        self._on_listening, self._drain = on_listening, drain

    def listen_success(self, port: object) -> None:
        self.http_factory.protocol = LimitedChannel
        # Twisted would word a line for each request, for a log that nothing keeps.
        self.http_factory.log = lambda _request: None
        self._on_listening()

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        """Twisted puts a large body in a file. Daphne would queue all of that in memory, so it is given none."""
        if scope["type"] == "http" and not isinstance(protocol.content, io.BytesIO):
            scope[_BODY], protocol.content = protocol.content, io.BytesIO()
        return super().create_application(protocol, scope)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Daphne would otherwise take in a whole download at once, and hold it in memory for a slow reader."""
        if not (message.get("more_body") and protocol.channel):
            await super().handle_reply(protocol, message)
            return
        writable = _Writable()
        writable.set()
        protocol.registerProducer(writable, True)
        try:
            await super().handle_reply(protocol, message)
            await writable.wait()
        finally:
            if protocol.channel:
                protocol.unregisterProducer()

    def kill_all_applications(self) -> Any:
        """Daphne calls this on shutdown. The loop runs, and the port stays open, until the drain has ended."""
        return Deferred.fromFuture(twisted_loop.create_task(self._wind_down()))

    async def _wind_down(self) -> None:
        for pause in self._drain():
            await asyncio.sleep(pause)
        hub.close()
        # A crowd of held requests takes a while to answer, so the time runs from the last of them.
        while self._is_answering() and time.monotonic() < hub.last_answered_at + _LAST_ANSWERS_SECONDS:
            await asyncio.sleep(_POLL_SECONDS)
        if cut_off := [task for _, task in self._running() if task.cancel()]:
            await asyncio.wait(cut_off, timeout=_LAST_ANSWERS_SECONDS)

    def _is_answering(self) -> bool:
        """A request's task ends once Twisted has its answer, and Twisted drops what it has not sent when it stops."""
        has_requests = any(not isinstance(protocol, WebSocketProtocol) for protocol, _ in self._running())
        return has_requests or bool(reactor.getWriters())

    def _running(self) -> list[tuple[Any, asyncio.Task[None]]]:
        tasks = ((protocol, details.get("application_instance")) for protocol, details in self.connections.items())
        return [(protocol, task) for protocol, task in tasks if task and not task.done()]


def serve_http(host: str, port: int, on_listening: Callable[[], None], drain: Drain) -> None:
    """Serve until SIGINT or SIGTERM, and return after the drain that follows."""
    hub.start(twisted_loop)
    # Twisted would wake its loop at the end of every step, to look for children of its own. It has none.
    twisted_loop.call_soon(signal.signal, signal.SIGCHLD, signal.SIG_DFL)
    _Server(host, port, on_listening, drain).run()
