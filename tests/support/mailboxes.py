"""Local stand-ins for the services that notifications go to."""

import json
import logging
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.support.server import free_port

# Tests read the log for what Sayso itself wrote.
logging.getLogger("mail.log").disabled = True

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


class _Mailbox:
    """What aiosmtpd hands its mail to. It takes LOGIN, and only over TLS."""

    def __init__(self, mode):
        self.mode, self.port, self.received, self.answer = mode, free_port(), [], "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        if self.answer.startswith("2"):
            self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.answer

    def authenticate(self, server, _session, _envelope, _mechanism, login):
        is_secure = server.transport.get_extra_info("ssl_object") is not None
        return AuthResult(success=is_secure and tuple(each.decode() for each in login) == LOGIN, handled=False)

    def to(self, address):
        return [mail for mail in self.received if mail["To"] == address]


def text_of(mail):
    return mail.get_content().replace("\r\n", "\n")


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
def serving(server):
    server.received, server.status, server.port = [], 200, server.server_address[1]
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def webhook_receiver():
    return serving(ThreadingHTTPServer(("127.0.0.1", 0), _Webhook))


@contextmanager
def mail_server(mode=None, certificate=None):
    """`mode` is "starttls" or "ssl"."""
    mailbox, tls = _Mailbox(mode), {}
    if mode:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        tls = {"tls_context" if mode == "starttls" else "ssl_context": context}
    options = {"authenticator": mailbox.authenticate, "auth_require_tls": False, "server_hostname": "mail.test"}
    server = Controller(mailbox, "127.0.0.1", mailbox.port, ready_timeout=60, **options, **tls)
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()
