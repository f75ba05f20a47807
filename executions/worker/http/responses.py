"""What a response makes of an http step: its result, its JSON and its saved file."""

import errno
import json
import math
import os
import time
from contextlib import suppress
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from typing import BinaryIO

import httpx
import webencodings

from executions.content.folders import new_file
from executions.engine.result import Failure, Success
from executions.engine.step_json import MAX_JSON_BYTES
from executions.worker.programs.attempt import after_the_work
from executions.worker.programs.job import JobSpec
from executions.worker.programs.json_file import GivenJson, given_json
from executions.worker.programs.log import Log
from executions.worker.programs.masking import masked
from flows.base.disk import NO_ROOM, disk_at
from flows.language.requests import LONGEST_RETRY_AFTER, STATUS
from flows.language.text import is_storable
from flows.language.wording import clipped, printable

_LOGGED_BYTES = 4096
_QUOTED_CHARACTERS = 200


async def result_of(
    response: httpx.Response, host: str, job: JobSpec, save_to: str | None, log: Log
) -> Success | Failure:
    assert job.program.request
    status = response.status_code
    outputs, saves = {STATUS: str(status)}, save_to if response.is_success else None
    try:
        body = await _saved_body(response, job, saves) if saves else await _body(response)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise
        return after_the_work(f"The response could not be saved as /flow/{saves}: {error.strerror}.")
    if response.is_success or status in job.program.request.expect:
        try:
            given = _json_in(response, body, job, is_saved=bool(saves))
            return Success(outputs, json=given and given.kept(job))
        except ValueError as error:
            return replace(after_the_work(f"The response cannot be used. {error}"), outputs=outputs)

    said = masked(bytes(body), job.secrets)[:_LOGGED_BYTES].decode(errors="replace")
    log.write(said.encode())
    reason = f"{host} answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
    if said.strip() and not said.lstrip().startswith("<"):
        reason += f": {clipped(' '.join(printable(said).split()), _QUOTED_CHARACTERS).rstrip('.')}"
    is_transient = status in (408, 429) or status >= 500
    failure = Failure(f"{reason}.", is_transient, outputs, retry_after=_retry_after(response) if is_transient else 0)
    with suppress(ValueError):
        return replace(failure, json=given_json(bytes(body), job.secrets).kept(job))
    return failure


async def _saved_body(response: httpx.Response, job: JobSpec, path: str) -> bytearray:
    with new_file(job.folder, path) as file:
        return await _body(response, file)


async def _body(response: httpx.Response, file: BinaryIO | None = None) -> bytearray:
    """Return the body, cut just past the limit on JSON. A file gets all of it."""
    body = bytearray()
    # Only the encoding that was asked for: one packed inside another could unpack to any size at once.
    is_packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
    async for chunk in response.aiter_bytes() if is_packed else response.aiter_raw():
        body += chunk[: MAX_JSON_BYTES + 1 - len(body)]
        if file:
            if not disk_at(file.fileno()).has_room_for(len(chunk)):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            file.write(chunk)
        elif len(body) > MAX_JSON_BYTES:
            break
    return body


def _json_in(response: httpx.Response, body: bytearray, job: JobSpec, *, is_saved: bool) -> GivenJson | None:
    """Text that is not JSON counts as one JSON string. Raises ValueError where going on would lose data."""
    if len(body) > MAX_JSON_BYTES:
        if is_saved and not job.json_reads:
            return None
        raise ValueError("It is over the limit of 32 MiB. Give the step `save_to`, and read the file in a program.")
    if not body.strip():
        return None
    try:
        return given_json(_in_utf_8(response, body), job.secrets)
    except ValueError:
        says_json = response.headers.get("Content-Type", "").partition(";")[0].rstrip().lower().endswith("json")
        if says_json and job.json_reads and response.is_success:
            raise
    with suppress(ValueError):
        if not is_saved and is_storable(text := _in_utf_8(response, body).decode()):
            return given_json(json.dumps(text, ensure_ascii=False).encode(), job.secrets)
    return None


def _in_utf_8(response: httpx.Response, body: bytearray) -> bytes:
    encoding = webencodings.lookup(response.charset_encoding or "utf-8")
    if encoding is None or encoding.name == "utf-8":
        return bytes(body)
    return str(webencodings.decode(bytes(body), encoding)[0]).encode()


def _retry_after(response: httpx.Response) -> int:
    """The header holds seconds or a date."""
    asked, seconds = response.headers.get("Retry-After", "").strip(), 0.0
    with suppress(ValueError, OverflowError):
        if asked.isdecimal():
            seconds = float(asked)
        elif date := parsedate_tz(asked):
            seconds = mktime_tz(date) - time.time()
    return math.ceil(min(max(seconds, 0), LONGEST_RETRY_AFTER))
