"""Every WebSocket address."""

from typing import Any, cast

from channels.auth import AuthMiddlewareStack
from channels.routing import URLRouter
from django.urls import re_path

from console.live.consumer import NoSuchSocket, WorkspaceConsumer

_ROUTES = {r"^ws/workspaces/(?P<workspace>[^/]+)$": WorkspaceConsumer, "": NoSuchSocket}

# Django's types allow only HTTP views in a route, where Channels puts consumers.
sockets = AuthMiddlewareStack(URLRouter([re_path(route, cast(Any, to.as_asgi())) for route, to in _ROUTES.items()]))
