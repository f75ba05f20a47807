"""Reaching a provider, with nothing but what an admin set for it."""

import ssl
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache

import httpx2

from executions.agents.vendors.connection import Connection
from flows.models import Provider

VENDORS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}

# The SDKs add an organisation, a project and any other header that they find in the server's environment.
_ALLOWED_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
    | {"anthropic-version", "anthropic-beta"}
)
# The vendors' modules share parts, and two threads must not each wait for the other's half.
_importing = threading.Lock()


@asynccontextmanager
async def connect(provider: Provider, key: str) -> AsyncIterator[Connection]:
    """Nothing is retried here, since each request must be counted first. No redirect is followed with the key."""
    is_anthropic = provider.kind == "anthropic"
    credentials = {"x-api-key": key} if is_anthropic else {"authorization": f"Bearer {key}"}

    async def sign(request: httpx2.Request) -> None:
        _replace_headers(request, credentials if key else {})

    async with httpx2.AsyncClient(verify=trusted_roots(), event_hooks={"request": [sign]}) as http:
        yield _connection(provider, http)


@cache
def trusted_roots() -> ssl.SSLContext:
    """The trusted certificates. They are cached, since loading them takes longer than a whole turn."""
    return ssl.create_default_context()


def _connection(provider: Provider, http: httpx2.AsyncClient) -> Connection:
    """An SDK takes up to seconds to import, so only the one that is used is."""
    with _importing:
        if provider.kind == "anthropic":
            from executions.agents.vendors.anthropic import connection
        else:
            from executions.agents.vendors.openai import connection
    return connection(http, provider.base_url or VENDORS[provider.kind], is_vendor=not provider.base_url)


def _replace_headers(request: httpx2.Request, credentials: Mapping[str, str]) -> None:
    for name in set(request.headers) - _ALLOWED_HEADERS:
        del request.headers[name]
    request.headers.update(credentials)
