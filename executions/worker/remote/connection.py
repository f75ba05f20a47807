"""A runner's calls to its server, over HTTPS, and what it does when they fail."""

import logging
import random
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar, cast

import httpx
from pydantic import ValidationError

from executions.worker.remote.calls import (
    PROCESS_HEADER,
    UNKNOWN_TOKEN,
    VERSION_HEADER,
    WAIT_SECONDS,
    Server,
    own_version,
    shape_of,
)
from sayso_client import Client
from sayso_client.errors import RefusedError, UnreachableError
from sayso_client.login import Login

logger = logging.getLogger(__name__)

Answer = TypeVar("Answer")

# A connection that was cut in silence is noticed only by waiting. These calls are quick, and a lease hangs on them.
_SECONDS = {"renew": 3, "leave": 2, "take": 5, "begin": 5, "append_log": 10}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1
# Any other refusal may be a proxy's, and so is worth another try.
_FINAL = (HTTPStatus.CONFLICT, HTTPStatus.GONE, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


class _RunnerLogin(Login):
    def api_url(self, path: str) -> str:
        """The token says which workspace it is."""
        return f"{self.url}/api/runner/{path}"


class Connection(Client):
    """`server`'s calls raise UnreachableError if another try may help, and otherwise RefusedError."""

    def __init__(self, url: str, token: str) -> None:
        super().__init__(url, token)
        self.login = _RunnerLogin(self.login.url, token)
        if httpx.URL(url).scheme == "http":
            # That is only ever this machine. A proxy would be given the token in the clear.
            self._http = httpx.Client(headers=self._http.headers, transport=httpx.HTTPTransport(verify=False))
        self._http.headers.update({VERSION_HEADER: own_version(), PROCESS_HEADER: secrets.token_hex(16)})
        self._http.event_hooks["response"].append(self._note_revocation)
        self.server = cast(Server, _Calls(self._call))
        self.is_revoked = threading.Event()
        self._is_away = False

    def persistently(self, call: Callable[[], Answer], gives_up: Callable[[], bool]) -> Answer:
        """Call until the server answers. Raises UnreachableError only once the caller gives up."""
        pause = _FIRST_PAUSE
        while True:
            try:
                return call()
            except UnreachableError:
                if gives_up():
                    raise
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(pause * 2, _LONGEST_PAUSE)

    def _call(self, name: str, *values: Any) -> Any:
        shape = shape_of(name)
        arguments, data = (values[:-1], values[-1]) if shape.has_data else (values, b"")
        chunks = self._send(name, shape.arguments.dump_json(arguments) + b"\n" + data)
        if shape.answer is None:
            return chunks
        body = b"".join(chunks)
        try:
            return shape.answer.validate_json(body)
        except ValidationError:
            raise self._away(f"{self.login.url} does not answer as Sayso does. Is SAYSO_URL right?") from None

    def _send(self, name: str, body: bytes) -> Iterator[bytes]:
        query = {"wait": WAIT_SECONDS} if name == "offers" else None
        timeout = httpx.Timeout(_SECONDS.get(name, WAIT_SECONDS + 20), connect=3)
        # Given as bytes, the body would stay with its response until the garbage collector finds that.
        sent = {"content": iter([body]), "headers": {"Content-Length": str(len(body))}}
        with self._noting_failure(), self.stream(name, "POST", **sent, params=query, timeout=timeout) as response:
            if self._is_away:
                self._is_away = False
                logger.info("The server answers again.")
            yield from response.iter_bytes()

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except UnreachableError as error:
            raise self._away(str(error)) from None
        except RefusedError as error:
            if not (self.is_revoked.is_set() or error.status in _FINAL):
                raise self._away(str(error)) from None
            raise

    def _note_revocation(self, response: httpx.Response) -> None:
        if UNKNOWN_TOKEN in response.headers.get("WWW-Authenticate", ""):
            self.is_revoked.set()

    def _away(self, cause: str) -> UnreachableError:
        if not self._is_away:
            self._is_away = True
            logger.warning("%s The runner keeps trying.", cause)
        return UnreachableError(cause)


class _Calls:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._call, name)
