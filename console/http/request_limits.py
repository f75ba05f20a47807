"""Refusing a request while it arrives, if it is too large or comes too late.

Django sees a request only once Twisted has stored all of its body, and Twisted sets no limit on that.
"""

import asyncio
import json
import logging
import re
import tempfile
from functools import partial
from http import HTTPStatus

from daphne.http_protocol import WebRequest
from twisted.web.http import HTTPChannel
from twisted.web.http_headers import Headers

from console.http.handler import refusal_of_upload
from console.live.hub import hub
from executions.content.archives import MAX_UPLOAD_BYTES
from executions.files.uploads import NO_ROOM_FOR_UPLOAD
from flows.base.disk import disk_at
from flows.language.names import RESOURCE_NAME

logger = logging.getLogger(__name__)

# Routes have lower limits of their own. A body that is only a little too large reaches them, and gets their answer.
_MAX_BODY_BYTES = 32 * 1024 * 1024
_UPLOADS = re.compile(rf"/api/v1/workspaces/{RESOURCE_NAME.pattern}/uploads(\?.*)?".encode())
# Many clients read no answer until they have sent everything, and would otherwise see only a broken connection.
_LINGER_SECONDS = 30
# Twisted keeps a smaller body in memory.
_IN_MEMORY_BYTES = 100_000


class LimitedChannel(HTTPChannel):  # type: ignore[misc]
    """One HTTP connection. The methods in camel case are Twisted's."""

    _address = b""
    _head_bytes = 0
    _is_refused = False
    _is_upload = False
    _auth_check: asyncio.Task[None] | None = None

    def connectionMade(self) -> None:
        # Twisted would read any body that calls itself a form into memory and parse it, and nothing uses the result.
        self.requestFactory = partial(WebRequest, parsePOSTFormSubmission=False)
        super().connectionMade()

    def dataReceived(self, data: bytes) -> None:
        if not self._is_refused:
            super().dataReceived(data)

    def lineReceived(self, line: bytes) -> None:
        if self._head_bytes + len(line) > self.totalHeadersSize:
            self.lineLengthExceeded(line)
            return
        if not self._head_bytes:
            # The first line is `METHOD ADDRESS VERSION`.
            self._address = line.partition(b" ")[2].partition(b" ")[0]
        self._head_bytes += len(line)
        super().lineReceived(line)

    def lineLengthExceeded(self, line: bytes) -> None:
        status = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE if self._head_bytes else HTTPStatus.REQUEST_URI_TOO_LONG
        self._refuse(status, "A request's address and headers may take 16 KiB together.")

    def allHeadersReceived(self) -> None:
        headers = self.requests[-1].requestHeaders
        # With this header, Daphne would let any caller change the application's root path.
        headers.removeHeader(b"Daphne-Root-Path")
        # Daphne would also read the body of a WebSocket's first request into memory.
        is_socket = headers.getRawHeaders(b"Upgrade", [b""])[0].lower() == b"websocket"
        self._is_upload = bool(_UPLOADS.fullmatch(self._address)) and not is_socket
        self._head_bytes, self._auth_check = 0, None
        if self._allows(self.length or 0):
            super().allHeadersReceived()

    def allContentReceived(self) -> None:
        # With no body to come, Twisted calls this straight after the headers.
        if not self._is_refused:
            super().allContentReceived()

    def rawDataReceived(self, data: bytes) -> None:
        super().rawDataReceived(data)
        # The length is zero once the body is whole, and None while a chunked body arrives.
        if self.length == 0:
            return
        stored = self.requests[-1].content.tell()
        if self._allows(stored) and stored > _MAX_BODY_BYTES and not self._auth_check:
            self.transport.pauseProducing()
            self._auth_check = asyncio.create_task(self._check_uploader(self.requests[-1].requestHeaders))

    async def _check_uploader(self, headers: Headers) -> None:
        """Only someone who may upload gets more room than other requests have."""
        path = self._address.partition(b"?")[0].decode()
        pairs = [(name.lower(), value) for name, values in headers.getAllRawHeaders() for value in values]
        try:
            if refusal := await asyncio.to_thread(refusal_of_upload, path, pairs):
                self._refuse(HTTPStatus(refusal.status_code), json.loads(refusal.content)["detail"])
        except Exception:
            logger.exception("Could not check who is uploading")
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, "The upload failed. The server's log has the cause.")
        self.transport.resumeProducing()

    def _allows(self, body_bytes: int) -> bool:
        if hub.is_closed:
            # It could be carried out, and then be cut off before its answer.
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, "The server is stopping.")
        elif body_bytes > (MAX_UPLOAD_BYTES if self._is_upload else _MAX_BODY_BYTES):
            detail = (
                "The request's body is too large. An upload may take 2 GiB, JSON 13 MiB and a webhook's body 4 MiB."
            )
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        elif body_bytes >= _IN_MEMORY_BYTES and not self._has_room(body_bytes):
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, NO_ROOM_FOR_UPLOAD)
        return not self._is_refused

    def _has_room(self, body_bytes: int) -> bool:
        """Whether the disk can hold Django's copy of the body. Only uploads may not use the disk's reserve."""
        disk = disk_at(tempfile.gettempdir())
        return disk.has_room_for(body_bytes) if self._is_upload else not disk.size or disk.free > 2 * body_bytes

    def _refuse(self, status: HTTPStatus, detail: str) -> None:
        body = json.dumps({"detail": detail})
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        if status is HTTPStatus.UNAUTHORIZED:
            head += "\r\nWWW-Authenticate: Bearer"
        self._is_refused = True
        self.clearLineBuffer()
        self.transport.write(f"HTTP/1.1 {status.value} {status.phrase}\r\n{head}\r\n\r\n{body}".encode())
        self.setTimeout(_LINGER_SECONDS)
