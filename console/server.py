"""Daphne, as `sayso serve` runs it."""

import asyncio
from collections.abc import Callable
from typing import Any

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop

from console.asgi import application
from console.live.hub import hub


class _Valve(asyncio.Event):
    """Set while a connection takes more bytes. Twisted calls these methods on what it knows as a producer."""

    pauseProducing = asyncio.Event.clear
    resumeProducing = stopProducing = asyncio.Event.set


class _Server(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int, on_listening: Callable[[], None]) -> None:
        super().__init__(application, build_endpoint_description_strings(host=host, port=port), server_name="sayso")
        self._on_listening = on_listening

    def listen_success(self, port: object) -> None:
        self._on_listening()

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Daphne would otherwise take in a whole download at once, and hold it in memory for a slow reader."""
        if not (message.get("more_body") and protocol.channel):
            await super().handle_reply(protocol, message)
            return
        valve = _Valve()
        valve.set()
        protocol.registerProducer(valve, True)
        try:
            await super().handle_reply(protocol, message)
            await valve.wait()
        finally:
            if protocol.channel:
                protocol.unregisterProducer()


def serve_http(host: str, port: int, on_listening: Callable[[], None]) -> None:
    """Returns after SIGINT or SIGTERM."""
    hub.start(twisted_loop)
    _Server(host, port, on_listening).run()
