"""A local server that plays the service which an http step calls."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class _Handler(BaseHTTPRequestHandler):
    wbufsize = -1

    def _answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
        self.server.requests.append(request)
        replies = self.server.replies
        reply = replies.pop(0) if replies[1:] else replies[0]
        status, content, *more = reply(request) if callable(reply) else reply
        headers = {} if isinstance(content, bytes) else {"Content-Type": "application/json"}
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers | dict(*more)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = _answer

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def http_service(tls=None):
    """Each of its `replies` is a status, a body and optionally headers, or a function of the request that gives them.

    The last one is repeated.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests, server.replies = [], [(200, {})]
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
