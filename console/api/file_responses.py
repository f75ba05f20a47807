"""Sending a file of any size, whole or by `Range`, without holding it in memory, and CSV for spreadsheets."""

import asyncio
import csv
import io
import os
import re
import tempfile
from collections.abc import AsyncIterator, Iterable
from pathlib import PurePosixPath
from typing import IO

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from executions.content.display import IMAGE_TYPES, suffix_of
from executions.content.members import TreeMember, lone_file
from executions.content.store import write_pack

TEXT = "text/plain; charset=utf-8"

_ONE_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_CHUNK_BYTES = 256 * 1024
GIVES_CSV = {"responses": {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}}}

# A spreadsheet that is set to other separators ignores the quotes, and starts cells in the middle of ours.
# Some also read the full-width forms of the four signs.
_FORMULA_START = re.compile(r'^(?=[\t\r\n])|(?:^|[;\t\r\n])(?:[^\S\t\r\n]|")*+(?=[=+\-@\uff1d\uff0b\uff0d\uff20])')


def send_file(request: HttpRequest, file: IO[bytes], content_type: str, size: int | None = None) -> HttpResponseBase:
    """Send the file and close it. Bytes appended after this call are left for the next request."""
    # Seeking to the end of a file in a zip would read all of it.
    size = file.seek(0, os.SEEK_END) if size is None else size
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


def as_inert(request: HttpRequest, file: IO[bytes], path: str, size: int | None = None) -> HttpResponseBase:
    """Send the file as plain text, or as a kind of image that can hold no script."""
    return send_file(request, file, IMAGE_TYPES.get(suffix_of(path), TEXT), size)


def send_tree(request: HttpRequest, members: list[TreeMember], path: str) -> HttpResponseBase:
    """Send a download: a file as it is, and a folder as a zip."""
    if file := lone_file(members):
        return as_download(request, file.open(), path, file.size)
    return as_zip(request, members, path)


def as_zip(request: HttpRequest, members: Iterable[TreeMember], path: str) -> HttpResponseBase:
    # Not in the system's temporary folder, which may be held in memory. The response closes it.
    pack = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115
    write_pack(members, pack)
    return as_download(request, pack, f"{path}.zip")


def as_download(request: HttpRequest, file: IO[bytes], path: str, size: int | None = None) -> HttpResponseBase:
    response = send_file(request, file, "application/octet-stream", size)
    response["Content-Disposition"] = content_disposition_header(True, PurePosixPath(path).name) or "attachment"
    return response


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """A `'` goes before whatever a spreadsheet would take for a formula."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([_FORMULA_START.sub(r"\g<0>'", c) for c in row] for row in rows)
    return text.getvalue()


def csv_headers(name: str) -> dict[str, str]:
    disposition = content_disposition_header(True, f"{name}.csv") or "attachment"
    return {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": disposition}


def _wanted(header: str, size: int) -> range | None:
    """Parse a `Range` header. Return None if it is absent or not one valid range, which HTTP says to ignore."""
    match = _ONE_RANGE.fullmatch(header)
    first, last = match.groups() if match else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


async def _chunks(file: IO[bytes], span: range) -> AsyncIterator[bytes]:
    with file:
        await asyncio.to_thread(file.seek, span.start)
        for start in span[::_CHUNK_BYTES]:
            yield await asyncio.to_thread(file.read, min(_CHUNK_BYTES, span.stop - start))
