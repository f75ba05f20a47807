"""The sync and the async client. Each carries out the same operations over httpx, which is loaded on first use."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

from sayso_client import operations
from sayso_client.errors import RefusedError, SaysoError, UnreachableError
from sayso_client.login import Login, find_login
from sayso_client.operations import Answer, Call, Execution, Json, Operation, Terms

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
OnOpen = Callable[[Answer], object] | None

_UNAVAILABLE = (502, 503, 504)


class Client:
    """What is left out comes from SAYSO_URL, SAYSO_TOKEN and SAYSO_WORKSPACE, or else from `sayso login`."""

    def __init__(self, url: str | None = None, token: str | None = None, workspace: str | None = None) -> None:
        import httpx

        self.login = find_login(url, token, workspace)
        self._http = _connect(httpx.Client, self.login)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def ask(self, question: str, *, on_open: OnOpen = None, **terms: Unpack[Terms]) -> Answer:
        """Ask, and wait for the answer. `on_open` is given the open request. An interruption withdraws it."""
        return self._run(operations.ask(self.login, question, terms, on_open))

    def request(self, question: str, **terms: Unpack[Terms]) -> Answer:
        """Ask, and return at once."""
        return self._run(operations.request(self.login, question, terms))

    def answer(self, name: str, *, wait: bool = True) -> Answer:
        """The answer to an earlier request."""
        return self._run(operations.answer_to(self.login, name, wait=wait))

    def withdraw(self, name: str) -> Answer:
        return self._run(operations.withdraw(self.login, name))

    def start(
        self, flow: str, inputs: Mapping[str, object] | None = None, *, version: int | None = None, key: str = ""
    ) -> Execution:
        """Start a flow, and return at once. Starting again with the same `key` gives the same execution."""
        return self._run(operations.start(self.login, flow, inputs or {}, version, key))

    def result(self, name: str) -> Execution:
        """Wait until an execution has ended."""
        return self._run(operations.result_of(self.login, name))

    def call(self, method: str, path: str, **options: Any) -> Json:
        """Call any route of the workspace, with httpx's options."""
        with _reaching(self.login):
            return _body_of(self._http.request(method, self.login.api_url(path), **options), self.login)

    @contextmanager
    def stream(self, path: str, method: str = "GET", **options: Any) -> Iterator["httpx.Response"]:
        """Read a log or a file, or the `Range` of it that the headers name."""
        with _reaching(self.login), self._http.stream(method, self.login.api_url(path), **options) as response:
            # 416 is a log with nothing new in it.
            if not response.is_success and response.status_code != 416:
                response.read()
                _body_of(response, self.login)
            yield response

    def _run(self, operation: Operation[T]) -> T:
        try:
            wanted = next(operation)
            while True:
                try:
                    answer = self._do(wanted)
                except BaseException as error:
                    wanted = operation.throw(error)
                else:
                    wanted = operation.send(answer)
        except StopIteration as end:
            result: T = end.value
            return result

    def _do(self, wanted: Call | float) -> Json:
        if isinstance(wanted, Call):
            return self.call(wanted.method, wanted.path, **wanted.options)
        time.sleep(wanted)
        return {}


class AsyncClient:
    """`Client`, for asyncio and trio. Cancelling `ask` withdraws its request."""

    def __init__(self, url: str | None = None, token: str | None = None, workspace: str | None = None) -> None:
        import httpx

        self.login = find_login(url, token, workspace)
        self._http = _connect(httpx.AsyncClient, self.login)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def ask(self, question: str, *, on_open: OnOpen = None, **terms: Unpack[Terms]) -> Answer:
        return await self._run(operations.ask(self.login, question, terms, on_open))

    async def request(self, question: str, **terms: Unpack[Terms]) -> Answer:
        return await self._run(operations.request(self.login, question, terms))

    async def answer(self, name: str, *, wait: bool = True) -> Answer:
        return await self._run(operations.answer_to(self.login, name, wait=wait))

    async def withdraw(self, name: str) -> Answer:
        return await self._run(operations.withdraw(self.login, name))

    async def start(
        self, flow: str, inputs: Mapping[str, object] | None = None, *, version: int | None = None, key: str = ""
    ) -> Execution:
        return await self._run(operations.start(self.login, flow, inputs or {}, version, key))

    async def result(self, name: str) -> Execution:
        return await self._run(operations.result_of(self.login, name))

    async def call(self, method: str, path: str, **options: Any) -> Json:
        with _reaching(self.login):
            return _body_of(await self._http.request(method, self.login.api_url(path), **options), self.login)

    async def _run(self, operation: Operation[T]) -> T:
        # httpx runs on it.
        import anyio

        is_cancelled = False
        try:
            wanted = next(operation)
            while True:
                try:
                    # The withdrawal that follows a cancellation must not be cancelled too.
                    with anyio.CancelScope(shield=is_cancelled):
                        answer = await self._do(wanted)
                except BaseException as error:
                    is_cancelled |= isinstance(error, anyio.get_cancelled_exc_class())
                    wanted = operation.throw(error)
                else:
                    wanted = operation.send(answer)
        except StopIteration as end:
            result: T = end.value
            return result

    async def _do(self, wanted: Call | float) -> Json:
        import anyio

        if isinstance(wanted, Call):
            return await self.call(wanted.method, wanted.path, **wanted.options)
        await anyio.sleep(wanted)
        return {}


def _connect(kind: Callable[..., T], login: Login) -> T:
    import ssl

    import httpx

    login.check()
    # Loading the trusted certificates is slow. Plain HTTP needs none, so it gets a context that trusts nobody.
    verify = login.url.lower().startswith("https:") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Each request that waits holds a connection.
    limits = httpx.Limits(max_connections=None)
    headers, timeout = {"Authorization": f"Bearer {login.token}"}, httpx.Timeout(70, connect=10)
    try:
        return kind(headers=headers, timeout=timeout, verify=verify, limits=limits)
    except (OSError, ImportError, ValueError, httpx.InvalidURL) as error:
        raise SaysoError(f"The proxy or SSL_CERT_ variables in your environment cannot be used: {error}") from error


@contextmanager
def _reaching(login: Login) -> Iterator[None]:
    import httpx

    try:
        yield
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UnreachableError(f"Cannot reach {login.url}: {error}. Is it running, and is SAYSO_URL right?") from error


def _body_of(response: "httpx.Response", login: Login) -> Json:
    """The JSON of a success. Any other answer raises."""
    status, is_json = response.status_code, response.headers.get("Content-Type", "").startswith("application/json")
    if status == 204:
        return {}
    try:
        body = dict(response.json()) if is_json else None
    except (TypeError, ValueError):
        body = None
    if status in _UNAVAILABLE:
        cause = body.get("detail", status) if body else "Sayso is not running behind it."
        raise UnreachableError(f"{login.url} answered {status}: {cause}")
    if body is None:
        raise RefusedError(f"{login.url} answered {status}, and not as Sayso does. Is SAYSO_URL right?", status)
    if status == 401:
        raise RefusedError(f"{login.url} does not accept SAYSO_TOKEN, or the token of `sayso login`.", status)
    if not response.is_success:
        raise RefusedError(str(body.get("detail", status)), status)
    return body
