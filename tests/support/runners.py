"""Real `sayso runner` processes, and a line to the server that can be cut."""

import asyncio
import ssl
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from tests.support.client import body_of
from tests.support.server import Node, unique


class Runner(Node):
    """`with Runner(admin, folder) as runner:` makes one, whose label is its name, and runs it."""

    def __init__(self, admin, folder, *options, terms=None, **env):
        self.name = unique("runner")
        made = body_of(admin.post("/runners", json={"name": self.name, "labels": [self.name]} | (terms or {})))
        self.label, self.token, self.data = made["labels"][0], made["token"], Path(folder, self.name)
        own = {"SAYSO_URL": admin.url, "SAYSO_TOKEN": self.token, "SAYSO_DATA_DIR": str(self.data)}
        env = own | {"SAYSO_DRAIN_SECONDS": "0"} | env
        super().__init__(["runner", *options], "Sayso is a runner", Path(folder, f"{self.name}.log"), env)

    def undelivered(self, pattern="*"):
        return list(self.data.glob(f"*/attempts/{pattern}"))


def certificate_for(address, folder):
    """Returns the file that a client must trust, and the server's side."""
    key, certificate = Path(folder, "key.pem"), Path(folder, "certificate.pem")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=sayso -addext"
    arguments = [*command.split(), f"subjectAltName=IP:{address}", "-keyout", key, "-out", certificate]
    subprocess.run(arguments, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return str(certificate), context


class Line:
    """Passes connections on to a port of this machine. It can end TLS, or be a proxy that takes CONNECT."""

    def __init__(self, port, *, address="127.0.0.1", tls=None, is_proxy=False):
        self._target, self._is_proxy, self._writers = port, is_proxy, set()
        self.is_cut, self.connections = False, 0
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._serve, address, 0, ssl=tls))
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://{address}:{self.port}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._server.close)
        self.cut()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        async def drop_all():
            self.is_cut = True
            for writer in list(self._writers):
                writer.transport.abort()
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(drop_all(), self._loop).result()

    def mend(self):
        self.is_cut = False

    async def _serve(self, reader, writer):
        self.connections += 1
        self._writers.update(ends := [writer])
        with suppress(OSError, asyncio.IncompleteReadError):
            if self._is_proxy and not self.is_cut:
                await reader.readuntil(b"\r\n\r\n")
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
            self._writers.update(ends := [writer, far_writer])
            if not self.is_cut:
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
        for each in ends:
            each.transport.abort()
            self._writers.discard(each)


async def _copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(256 * 1024):
            writer.write(data)
            await writer.drain()
    writer.close()
