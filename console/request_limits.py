"""Refusing a request that is too large while it arrives.

Django sees a request only once Twisted has stored all of its body, and Twisted sets no limit on that.
"""

import json
import re
from http import HTTPStatus

from twisted.web.http import HTTPChannel

from executions.content.archives import MAX_UPLOAD_BYTES

# Routes have lower limits of their own. A body that is only a little too large reaches them, and gets their answer.
_MAX_BODY_BYTES = 32 * 1024 * 1024
_UPLOADS = re.compile(rb"/api/v1/workspaces/[^/?]+/uploads(\?.*)?")
# Many clients read no answer until they have sent everything, and would otherwise see only a broken connection.
_LINGER_SECONDS = 30


class LimitedChannel(HTTPChannel):  # type: ignore[misc]
    """One HTTP connection. The methods in camel case are Twisted's."""

    _is_refused = False
    _is_upload = False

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
        self._is_upload = bool(_UPLOADS.fullmatch(self._path)) and not headers.hasHeader(b"Upgrade")
        if self._allows(self.length or 0):
            super().allHeadersReceived()

    def rawDataReceived(self, data: bytes) -> None:
        super().rawDataReceived(data)
        # A chunked body declares no length.
        if self.length is None:
            self._allows(self.requests[-1].content.tell())

    def _allows(self, body_bytes: int) -> bool:
        if body_bytes <= (MAX_UPLOAD_BYTES if self._is_upload else _MAX_BODY_BYTES):
            return True
        detail = "The request's body is too large. An upload may take 2 GiB, JSON 13 MiB and a webhook's body 4 MiB."
        self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        return False

    def _refuse(self, status: HTTPStatus, detail: str) -> None:
        body = json.dumps({"detail": detail})
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        self._is_refused = True
        self.clearLineBuffer()
        self.transport.write(f"HTTP/1.1 {status.value} {status.phrase}\r\n{head}\r\n\r\n{body}".encode())
        self.setTimeout(_LINGER_SECONDS)
