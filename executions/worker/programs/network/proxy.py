"""An HTTP proxy for one step, which connects it to the hosts that its `network` lists and to no other."""

import asyncio
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from urllib.parse import urlsplit

from executions.worker.programs.job import RefusalError
from executions.worker.programs.network.destinations import CONNECT_SECONDS, Destinations
from flows.language.program import allows

PORT = 3128
_URL = f"http://127.0.0.1:{PORT}"
_NAMES = ("http_proxy", "https_proxy", "all_proxy")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

# Each connection takes two of the server's descriptors. Further connections wait.
_MOST_CONNECTIONS = 128
_MOST_REFUSALS = 20
_CHUNK_BYTES = 64 * 1024
_REQUEST_LINE = re.compile(rb"([A-Z-]+) ([!-~]+) (HTTP/1\.[01])")
_AUTHORITY = re.compile(r"([\w.-]{1,254}|\[[0-9A-Fa-f:.]{2,45}\])(?::([0-9]{1,5}))?", re.ASCII)
_NOT_PASSED_ON = (b"host:", b"connection:", b"keep-alive:", b"proxy-")

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def variables(hosts: Sequence[str]) -> dict[str, str]:
    """A step reaches the servers that it starts directly. A loopback name in its list means the host's."""
    own = ",".join(name for name in _LOOPBACK if not allows(hosts, name))
    values = dict.fromkeys(_NAMES, _URL) | {"no_proxy": own}
    # Node reads the proxy variables only when it is told to.
    return values | {name.upper(): value for name, value in values.items()} | {"NODE_USE_ENV_PROXY": "1"}


class _RequestError(Exception):
    def __init__(self, status: HTTPStatus, text: str) -> None:
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: {len(text) + 1}\r\nConnection: close"
        self.response = f"{head}\r\n\r\n{text}\n".encode()


class Proxy:
    def __init__(self, hosts: Sequence[str], local_ports: Sequence[range]) -> None:
        self._destinations = Destinations(hosts, local_ports)
        # A sentence for each thing that was refused, in order.
        self.refusals: list[str] = []

    @contextmanager
    def serving(self, listener: socket.socket) -> Iterator[None]:
        listener.setblocking(False)
        loop = asyncio.new_event_loop()
        task = loop.create_task(self._accept(listener))
        thread = threading.Thread(target=loop.run_until_complete, args=(asyncio.wait([task]),), name="proxy")
        with listener, closing(loop):
            thread.start()
            try:
                yield
            finally:
                loop.call_soon_threadsafe(task.cancel)
                thread.join()

    async def _accept(self, listener: socket.socket) -> None:
        room = asyncio.Semaphore(_MOST_CONNECTIONS)
        async with asyncio.TaskGroup() as tasks:
            while await room.acquire():
                try:
                    client, _ = await asyncio.get_running_loop().sock_accept(listener)
                except OSError:
                    # The server is out of descriptors for the moment.
                    room.release()
                    await asyncio.sleep(0.1)
                else:
                    tasks.create_task(self._serve(client)).add_done_callback(lambda _: room.release())

    async def _serve(self, client: socket.socket) -> None:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            reader, writer = await asyncio.open_connection(sock=client)
            with _closed(writer):
                try:
                    await self._answer(await reader.readuntil(b"\r\n\r\n"), (reader, writer))
                except _RequestError as error:
                    writer.write(error.response)

    async def _answer(self, head: bytes, client: Streams) -> None:
        host, port, passed_on = _read_request(head)
        reader, writer = await self._connect(host, port)
        with _closed(writer):
            if passed_on:
                writer.write(passed_on)
            else:
                client[1].write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_copy(client[0], writer))
                tasks.create_task(_copy(reader, client[1]))

    async def _connect(self, host: str, port: int) -> Streams:
        try:
            addresses = await self._destinations.addresses_of(host, port)
        except RefusalError as error:
            raise self._refusal(str(error)) from None
        except (OSError, UnicodeError):
            raise _RequestError(HTTPStatus.BAD_GATEWAY, f"The host {host} was not found.") from None
        # Connect to the address that was checked: a second lookup could give another.
        for address in addresses:
            with suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(address, port), CONNECT_SECONDS)
        raise _RequestError(HTTPStatus.BAD_GATEWAY, f"The host {host} does not answer on port {port}.")

    def _refusal(self, text: str) -> _RequestError:
        if text not in self.refusals and len(self.refusals) < _MOST_REFUSALS:
            self.refusals.append(text)
        return _RequestError(HTTPStatus.FORBIDDEN, text)


def _read_request(head: bytes) -> tuple[str, int, bytes | None]:
    """Return the host, the port, and the request to pass on. A tunnel has no request."""
    line, *headers = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
    with suppress(ValueError):
        if request := _REQUEST_LINE.fullmatch(line):
            method, target, version = map(bytes.decode, request.groups())
            is_tunnel = method == "CONNECT"
            url = urlsplit(f"http://{target}" if is_tunnel else target)
            if url.scheme == "http" and (authority := _AUTHORITY.fullmatch(url.netloc)):
                path = target[len(f"http://{url.netloc}") :].removeprefix("/")
                # The client's next request may be for another host, so it must come on a new connection.
                start = f"{method} /{path} {version}\r\nHost: {url.netloc}\r\nConnection: close".encode()
                kept = (header for header in headers if not header.lower().startswith(_NOT_PASSED_ON))
                passed_on = None if is_tunnel else b"\r\n".join((start, *kept, b"", b""))
                return authority[1].strip("[]"), url.port or 80, passed_on
    raise _RequestError(HTTPStatus.BAD_REQUEST, "This is a proxy. Send it CONNECT, or a request for an http:// URL.")


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(_CHUNK_BYTES):
            writer.write(chunk)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.transport.abort()


@contextmanager
def _closed(writer: asyncio.StreamWriter) -> Iterator[None]:
    """With no buffer of its own, a writer holds nothing unsent once it is drained, and can be closed at once."""
    writer.transport.set_write_buffer_limits(0)
    try:
        yield
    finally:
        writer.transport.abort()
