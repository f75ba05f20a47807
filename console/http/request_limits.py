"""Refusing a request that is too large while it arrives.

Django sees a request only once Twisted has stored all of its body, and Twisted sets no limit on that.
"""

import asyncio
import json
import re
import tempfile
from http import HTTPStatus
from typing import Any, cast

from twisted.web.http import HTTPChannel
from twisted.web.http_headers import Headers

from console.http.asgi import application
from executions.content.archives import MAX_UPLOAD_BYTES
from executions.files.uploads import NO_ROOM_FOR_UPLOAD
from flows.base.disk import disk_at
from flows.language.names import RESOURCE_NAME

# Routes have lower limits of their own. A body that is only a little too large reaches them, and gets their answer.
_MAX_BODY_BYTES = 32 * 1024 * 1024
_UPLOADS = re.compile(rf"/api/v1/workspaces/{RESOURCE_NAME.pattern}/uploads(\?.*)?".encode())
# Many clients read no answer until they have sent everything, and would otherwise see only a broken connection.
_LINGER_SECONDS = 30
# Twisted keeps a smaller body in memory.
_IN_MEMORY_BYTES = 100_000
_JSON = "application/json"


class LimitedChannel(HTTPChannel):  # type: ignore[misc]
    """One HTTP connection. The methods in camel case are Twisted's."""

    _is_refused = False
    _is_upload = False
    _vetting: asyncio.Task[None] | None = None

    def dataReceived(self, data: bytes) -> None:
        if not self._is_refused:
            super().dataReceived(data)

    def lineReceived(self, line: bytes) -> None:
        if self._receivedHeaderSize + len(line) > self.totalHeadersSize:
            self.lineLengthExceeded(line)
        else:
            super().lineReceived(line)

    def lineLengthExceeded(self, line: bytes) -> None:
        has_address = self._receivedHeaderSize > 0
        status = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE if has_address else HTTPStatus.REQUEST_URI_TOO_LONG
        self._refuse(status, "A request's address and headers may take 16 KiB together.")

    def allHeadersReceived(self) -> None:
        headers = self.requests[-1].requestHeaders
        # Daphne would let any caller move the application with this.
        headers.removeHeader(b"Daphne-Root-Path")
        # It would also read the body of a WebSocket's first request into memory.
        is_socket = headers.getRawHeaders(b"Upgrade", [b""])[0].lower() == b"websocket"
        self._is_upload = bool(_UPLOADS.fullmatch(self._path)) and not is_socket
        self._vetting = None
        if self._allows(self.length or 0):
            super().allHeadersReceived()

    def rawDataReceived(self, data: bytes) -> None:
        super().rawDataReceived(data)
        # Zero once the body is whole. A chunked one declares no length.
        if self.length == 0:
            return
        stored = self.requests[-1].content.tell()
        if self._allows(stored) and stored > _MAX_BODY_BYTES and not self._vetting:
            self._networkProducer.pauseProducing()
            self._vetting = asyncio.create_task(self._vet(self._path, self.requests[-1].requestHeaders))

    async def _vet(self, address: bytes, headers: Headers) -> None:
        """Only someone who may upload gets more room than other requests have."""
        if refusal := await _refusal_of_uploader(address, headers):
            self._refuse(*refusal)
        self._networkProducer.resumeProducing()

    def _allows(self, body_bytes: int) -> bool:
        if body_bytes > (MAX_UPLOAD_BYTES if self._is_upload else _MAX_BODY_BYTES):
            detail = (
                "The request's body is too large. An upload may take 2 GiB, JSON 13 MiB and a webhook's body 4 MiB."
            )
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        elif body_bytes >= _IN_MEMORY_BYTES and not self._has_room(body_bytes):
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, NO_ROOM_FOR_UPLOAD)
        return not self._is_refused

    def _has_room(self, body_bytes: int) -> bool:
        """For the copy that Django makes of Twisted's. Only uploads are kept out of the reserve."""
        disk = disk_at(tempfile.gettempdir())
        return disk.has_room_for(body_bytes) if self._is_upload else not disk.size or disk.free > 2 * body_bytes

    def _refuse(self, status: HTTPStatus, detail: str) -> None:
        body = json.dumps({"detail": detail})
        head = f"Content-Type: {_JSON}\r\nContent-Length: {len(body)}\r\nConnection: close"
        if status is HTTPStatus.UNAUTHORIZED:
            head += "\r\nWWW-Authenticate: Bearer"
        self._is_refused = True
        self.clearLineBuffer()
        self.transport.write(f"HTTP/1.1 {status.value} {status.phrase}\r\n{head}\r\n\r\n{body}".encode())
        self.setTimeout(_LINGER_SECONDS)


async def _refusal_of_uploader(address: bytes, headers: Headers) -> tuple[HTTPStatus, str] | None:
    """Asks the route itself, with no query and no body. It misses the query only once it has admitted the caller."""
    # Imported here, since few servers ever get this far.
    import httpx

    path = address.partition(b"?")[0].decode()
    given = [(name, value) for name, values in headers.getAllRawHeaders() for value in values]
    request = httpx.Request("POST", f"http://sayso{path}", headers=given)
    in_process = httpx.ASGITransport(cast(Any, application), raise_app_exceptions=False)
    answer = await in_process.handle_async_request(request)
    await answer.aread()
    if (status := HTTPStatus(answer.status_code)) is HTTPStatus.UNPROCESSABLE_ENTITY:
        return None
    return status, answer.json()["detail"] if answer.headers.get("Content-Type") == _JSON else status.phrase
