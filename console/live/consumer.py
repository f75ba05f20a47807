"""The WebSocket of a workspace, which only sends, and the routing of WebSocket addresses."""

from contextlib import suppress
from typing import Any, cast

from autobahn.exception import Disconnected
from channels.auth import AuthMiddlewareStack
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import URLRouter
from django.urls import re_path

from console.live.credentials import Credentials, admit
from console.live.hub import hub

NO_LONGER_ALLOWED = 4403


class WorkspaceConsumer(AsyncWebsocketConsumer):
    credentials: Credentials
    # The hub listens for every socket, so none needs a channel of its own.
    channel_layer_alias = "none"

    async def connect(self) -> None:
        credentials = await database_sync_to_async(admit)(self.scope)
        if credentials is None:
            await self.close()
            return
        self.credentials = credentials
        await self.accept()
        hub.join(credentials.member.workspace_id, self)

    async def disconnect(self, code: int) -> None:
        hub.leave(self)

    async def deliver(self, messages: list[str]) -> None:
        # Daphne raises this between a socket's closing and its saying so. The feed's other sockets are still waiting.
        with suppress(Disconnected):
            for message in messages:
                await self.send(message)

    async def turn_away(self) -> None:
        hub.leave(self)
        await self.close(NO_LONGER_ALLOWED)


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


_ROUTES = {r"^ws/workspaces/(?P<workspace>[^/]+)$": WorkspaceConsumer, "": NoSuchSocket}

# Django's types allow only HTTP views in a route, where Channels puts consumers.
sockets = AuthMiddlewareStack(URLRouter([re_path(route, cast(Any, to.as_asgi())) for route, to in _ROUTES.items()]))
