"""Local stand-ins for the services that notifications go to."""

import json
import socketserver
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.received.append(message | {"headers": dict(self.headers), "path": self.path})
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


class _Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"EHLO"):
                self.wfile.write(b"250-hello\r\n250-AUTH PLAIN\r\n")
            elif line.upper().startswith(b"AUTH"):
                self.wfile.write(b"535 no such account\r\n")
                continue
            elif line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(message_from_bytes(text, policy=policy.default))
            self.wfile.write(b"250 ok\r\n")


@contextmanager
def _serving(server):
    server.received, server.status, server.port = [], 200, server.server_address[1]
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def webhook_receiver():
    return _serving(ThreadingHTTPServer(("127.0.0.1", 0), _Webhook))


def mail_server():
    return _serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Smtp))
