"""The ASGI application: built files, then Django, and the WebSocket beside them."""

from pathlib import Path
from wsgiref.headers import Headers

import ninja
from channels.routing import ProtocolTypeRouter
from django.conf import settings
from servestatic import ServeStaticASGI

from console.http.handler import Handler
from console.http.middleware import SAFETY_HEADERS
from console.live.consumer import sockets


def _add_safety_headers(headers: Headers, path: str, url: str) -> None:
    for name, value in SAFETY_HEADERS.items():
        headers[name] = value


http = ServeStaticASGI(
    Handler(),
    autorefresh=settings.RELOAD_CONSOLE,
    immutable_file_test="^/assets/",
    add_headers_function=_add_safety_headers,
)
http.add_files(settings.CONSOLE_DIR)
http.add_files(Path(ninja.__file__).parent / "static", prefix=settings.STATIC_URL)

application = ProtocolTypeRouter({"http": http, "websocket": sockets})
