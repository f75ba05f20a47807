"""The ASGI application: built files, then Django, and the WebSocket beside them."""

from pathlib import Path

import ninja
from channels.routing import ProtocolTypeRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

from console.live.routing import sockets

http = ServeStaticASGI(get_asgi_application(), autorefresh=settings.RELOAD_CONSOLE, immutable_file_test="^/assets/")
http.add_files(settings.CONSOLE_DIR)
http.add_files(Path(ninja.__file__).parent / "static", prefix=settings.STATIC_URL)

application = ProtocolTypeRouter({"http": http, "websocket": sockets})
