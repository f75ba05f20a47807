"""Local stand-ins for the services that notifications go to."""

import json
import socketserver
import ssl
import threading
from base64 import b64decode
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

LOGIN = ("sayso@x.test", "p@ss/w:rd&1")


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.received.append(message | {"headers": dict(self.headers), "path": self.path})
        self.send_response(self.server.status)
        self.send_header("Location", "/sign-in")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class _Smtp(socketserver.StreamRequestHandler):
    """Takes LOGIN, and only over TLS."""

    is_secure = False

    def handle(self):
        # A client that does not trust the certificate hangs up.
        with suppress(OSError):
            if self.server.mode == "ssl":
                self._start_tls()
            self._say("220 ready")
            while line := self.rfile.readline():
                self._answer(*line.decode().split())

    def _answer(self, verb="", *arguments):
        offers_tls = self.server.mode == "starttls" and not self.is_secure
        match verb.upper():
            case "EHLO":
                self._say("250-hello", *["250-STARTTLS"] * offers_tls, "250 AUTH PLAIN")
            case "STARTTLS":
                self._say("220 go on")
                self._start_tls()
            case "AUTH":
                is_known = self.is_secure and tuple(b64decode(arguments[1]).decode().split("\0")[1:]) == LOGIN
                self._say("235 welcome" if is_known else "535 no such account")
            case "DATA":
                self._say("354 go on")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(message_from_bytes(text, policy=policy.default))
                self._say("250 ok")
            case _:
                self._say("250 ok")

    def _say(self, *lines):
        self.wfile.write("".join(f"{line}\r\n" for line in lines).encode())

    def _start_tls(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server.certificate)
        self.request, self.is_secure = context.wrap_socket(self.request, server_side=True), True
        self.setup()

    def finish(self):
        super().finish()
        self.request.close()


def write_certificate(path, address="127.0.0.1"):
    """One file with a key and its self-signed certificate, which serves as the authority too."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Mail for tests")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), critical=False)
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM)
    path.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()) + certificate)
    return path


@contextmanager
def _serving(server):
    server.received, server.status, server.port = [], 200, server.server_address[1]
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def webhook_receiver():
    return _serving(ThreadingHTTPServer(("127.0.0.1", 0), _Webhook))


def mail_server(mode=None, certificate=None):
    """`mode` is "starttls" or "ssl"."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Smtp)
    server.mode, server.certificate = mode, certificate
    return _serving(server)
