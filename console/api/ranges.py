"""Sending a file of any size, whole or by `Range`, without holding it in memory."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from pathlib import PurePosixPath
from typing import BinaryIO

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

TEXT = "text/plain; charset=utf-8"

_ONE_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_CHUNK_BYTES = 256 * 1024


def send_file(request: HttpRequest, file: BinaryIO, content_type: str) -> HttpResponseBase:
    """Takes the file over, and closes it. Bytes appended from here on are left for the next request."""
    size = file.seek(0, os.SEEK_END)
    wanted = _wanted(request.headers.get("Range", ""), size) if size else None
    if wanted is not None and not wanted:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})

    span = wanted or range(size)
    response = StreamingHttpResponse(_chunks(file, span), content_type=content_type, status=206 if wanted else 200)
    response["Accept-Ranges"] = "bytes"
    response["Content-Length"] = len(span)
    # Steps write these bytes, so a browser must never run them.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    if wanted:
        response["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{size}"
    return response


def as_download(request: HttpRequest, file: BinaryIO, path: str) -> HttpResponseBase:
    response = send_file(request, file, "application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(True, PurePosixPath(path).name) or "attachment"
    return response


def _wanted(header: str, size: int) -> range | None:
    """None for a header that is absent or not one valid range, which HTTP says to ignore."""
    match = _ONE_RANGE.fullmatch(header)
    first, last = match.groups() if match else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


async def _chunks(file: BinaryIO, span: range) -> AsyncIterator[bytes]:
    with file:
        file.seek(span.start)
        for start in span[::_CHUNK_BYTES]:
            yield await asyncio.to_thread(file.read, min(_CHUNK_BYTES, span.stop - start))
