"""Sending an http step's request from the worker's own process, under the rules of the step's network."""

import asyncio
import os
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import cache

import httpx

from executions.engine.result import Failure, Success, timed_out
from executions.worker.http.filling import FilledRequest, hidden_in
from executions.worker.http.responses import result_of
from executions.worker.programs.attempt import RunResult, system_failure
from executions.worker.programs.job import Host, JobSpec, RefusalError, Stop
from executions.worker.programs.log import Log
from executions.worker.programs.masking import masked
from executions.worker.programs.network.destinations import CONNECT_SECONDS, Destinations
from executions.worker.programs.network.namespace import NetworkError
from executions.worker.programs.supervision import STOPPED
from flows.language.program import SECRETS, secrets_in
from flows.language.requests import Request

MOST_REDIRECTS = 10

_DEFAULT_PORTS = {"http": 80, "https": 443}
_USUAL_HEADERS = {"User-Agent": "Sayso", "Accept": "application/json, */*;q=0.8", "Accept-Encoding": "gzip"}
# Any other header of the flow's may be a credential.
_HARMLESS_HEADERS = ("accept", "accept-language", "content-type", "range", "user-agent")


class _ConnectionFaultError(Exception):
    """Another attempt may get through. The message is a whole sentence."""


def send(job: JobSpec, filled: FilledRequest, host: Host, stop: Stop) -> RunResult:
    with Log(job.log) as log:
        try:
            result = asyncio.run(_Exchange(job, host, stop, log).run(filled))
        except asyncio.CancelledError:
            result = STOPPED
        except RefusalError as refusal:
            result = Failure(hidden_in(str(refusal), job), retryable=False)
        except _ConnectionFaultError as fault:
            result = Failure(hidden_in(str(fault), job))
        except NetworkError as error:
            result = Failure(f"The request's address could not be checked, as {error}", retryable=False)
        except TimeoutError:
            result = timed_out(job.timeout_seconds or 0)
        except OSError as error:
            result = system_failure(error, ())
    return RunResult(result)


class _Exchange:
    """One attempt's request, and those that its redirects ask for."""

    def __init__(self, job: JobSpec, host: Host, stop: Stop, log: Log) -> None:
        assert job.program.request
        self._job, self._stop, self._log = job, stop, log
        self._request: Request = job.program.request
        hosts = job.program.network if isinstance(job.program.network, tuple) else None
        is_open = hosts is None and not (host.network.is_private and host.sandbox == "auto")
        self._destinations = Destinations(hosts, None if is_open else host.network.local_ports)

    async def run(self, filled: FilledRequest) -> Success | Failure:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task
        loop.add_reader(self._stop, lambda: loop.remove_reader(self._stop) and task.cancel())
        try:
            async with asyncio.timeout(self._job.timeout_seconds):
                return await self._follow(self._first_request(filled), filled)
        finally:
            loop.remove_reader(self._stop)

    async def _follow(self, request: httpx.Request, filled: FilledRequest) -> Success | Failure:
        self._say(f"> {request.method} {filled.url}")
        for _ in range(MOST_REDIRECTS + 1):
            async with self._response_to(request) as response:
                self._say(f"< {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}")
                if not response.has_redirect_location or response.status_code in self._request.expect:
                    host = hidden_in(request.url.host, self._job)
                    return await result_of(response, host, self._job, filled.save_to, self._log)
                request = self._redirected(request, response)
            # The rest of the address may be signed, or a part of a secret.
            self._say(f"> {request.method} {request.url.scheme}://{request.url.netloc.decode()}/…")
        raise RefusalError(f"The request was redirected more than {MOST_REDIRECTS} times.")

    def _first_request(self, filled: FilledRequest) -> httpx.Request:
        url = _checked_url(filled.url, "The address")
        headers = httpx.Headers(_USUAL_HEADERS | {"Idempotency-Key": self._job.idempotency_key}, encoding="utf-8")
        if self._job.traceparent:
            headers["traceparent"] = self._job.traceparent
        if filled.content is not None:
            headers["Content-Type"] = filled.content_type
        if url.userinfo:
            credentials = b64encode(f"{url.username}:{url.password}".encode()).decode()
            headers["Authorization"] = f"Basic {credentials}"
            self._job = replace(self._job, secrets=(*self._job.secrets, credentials, url.password or url.username))
        for name, value in filled.headers.items():
            headers[name] = value
        return httpx.Request(filled.method, url, headers=headers, content=filled.content)

    def _redirected(self, request: httpx.Request, response: httpx.Response) -> httpx.Request:
        status, method, content = response.status_code, request.method, request.content
        url = _checked_url(response.headers["Location"], "The redirect", request.url)
        if status in (301, 302) and method not in ("GET", "HEAD"):
            # A browser would go on with a GET, and the step would succeed with its work undone.
            raise RefusalError(
                f"{request.url.host} answered {status}, which does not say to repeat a {method}. "
                f"Give the step the final address, or `expect: [{status}]` if the work is done by then."
            )
        headers = request.headers.copy()
        del headers["Host"]
        if status == 303 and method != "HEAD":
            method, content = "GET", b""
            for name in ("Content-Type", "Content-Length"):
                headers.pop(name, None)
        if _origin(url) != _origin(request.url):
            self._check_for_another_origin(url, has_body=bool(content))
            headers = httpx.Headers(_USUAL_HEADERS, encoding="utf-8")
            headers.update(dict(self._harmless(request.headers, has_body=bool(content))))
        return httpx.Request(method, url, headers=headers, content=content or None)

    def _harmless(self, headers: httpx.Headers, *, has_body: bool) -> Iterator[tuple[str, str]]:
        secret = {name.lower() for name, template in self._request.headers.items() if secrets_in(template)}
        for name in _HARMLESS_HEADERS:
            if name in headers and name not in secret and (has_body or name != "content-type"):
                yield name, headers[name]

    def _check_for_another_origin(self, url: httpx.URL, *, has_body: bool) -> None:
        if has_body and any(map(secrets_in, self._request.body_templates())):
            raise RefusalError(f"The redirect to {url.host} was not followed, as the body holds a secret.")
        given = [self._job.scope[SECRETS + name] for name in self._job.program.secrets()]
        if masked(str(url).encode(), given) != str(url).encode():
            raise RefusalError(f"The redirect to {url.host} was not followed, as its address holds a secret.")

    @asynccontextmanager
    async def _response_to(self, request: httpx.Request) -> AsyncIterator[httpx.Response]:
        scheme, name, port = _origin(request.url)
        try:
            addresses = await self._destinations.addresses_of(name, port)
        except (OSError, UnicodeError):
            raise _ConnectionFaultError(f"The host {name} was not found.") from None
        try:
            async with AsyncExitStack() as stack:
                transport = await stack.enter_async_context(httpx.AsyncHTTPTransport(verify=_tls(scheme == "https")))
                response = await self._first_answer(transport, request, addresses)
                stack.push_async_callback(response.aclose)
                yield response
        except (httpx.RequestError, ssl.SSLError) as error:
            what = "No connection could be made to" if _never_connected(error) else "No whole answer came from"
            raise _ConnectionFaultError(f"{what} {name} on port {port}: {_cause_of(error)}.") from None

    async def _first_answer(
        self, transport: httpx.AsyncHTTPTransport, request: httpx.Request, addresses: list[str]
    ) -> httpx.Response:
        """Connect to an address that was checked, since a second lookup could give another."""
        extensions = {"sni_hostname": _origin(request.url)[1], "timeout": {"connect": CONNECT_SECONDS}}
        if self._stop.requested:
            raise asyncio.CancelledError
        url = request.url.copy_with(host=addresses[0], username=None, password=None)
        pinned = httpx.Request(
            request.method, url, headers=request.headers, stream=request.stream, extensions=extensions
        )
        try:
            return await transport.handle_async_request(pinned)
        except httpx.TransportError as error:
            if not (_never_connected(error) and addresses[1:]):
                raise
        return await self._first_answer(transport, request, addresses[1:])

    def _say(self, line: str) -> None:
        self._log.write(f"{hidden_in(line, self._job)}\n".encode())


def _checked_url(text: str, subject: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(text) if base else httpx.URL(text)
        if url.scheme in _DEFAULT_PORTS and url.host and 0 < _origin(url)[2] < 2**16:
            return url
    # The error is not passed on, since it may quote a part of a secret.
    except (httpx.InvalidURL, ValueError):
        pass
    raise RefusalError(f"{subject} is not a valid `https://` or `http://` address.")


def _origin(url: httpx.URL) -> tuple[str, str, int]:
    return url.scheme, url.raw_host.decode(), _DEFAULT_PORTS[url.scheme] if url.port is None else url.port


@cache
def _tls(is_used: bool) -> ssl.SSLContext:
    """The system's authorities, as a program has them. They are slow to load, so plain HTTP goes without."""
    return ssl.create_default_context() if is_used else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _never_connected(error: Exception) -> bool:
    return isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)


def _cause_of(error: BaseException) -> str:
    """The libraries wrap the system's error in several of their own, which say less."""
    if isinstance(error, httpx.TimeoutException):
        return f"no answer within {CONNECT_SECONDS} seconds"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message.rstrip('.')})"
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    inner = error.__cause__ or error.__context__
    return (inner and _cause_of(inner)) or str(error).rstrip(".")[:200]
