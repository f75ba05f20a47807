"""The HTTP client behind the commands that talk to a server."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from console.cli.imports import leaving_out
from console.cli.terminal import Json
from console.environment import setting
from flows.base.errors import CommandError

if TYPE_CHECKING:
    import httpx

_DEFAULT_URL = "http://127.0.0.1:8000"

_UNAVAILABLE = (502, 503, 504)


def server_url() -> str:
    return (setting("SAYSO_URL") or _DEFAULT_URL).rstrip("/")


def route(*parts: object) -> str:
    """A path in which each name stays one segment, whatever it holds."""
    return "".join(f"/{quote(str(part), safe='', errors='replace')}".replace("/.", "/%2E") for part in parts)


def _check_url(url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return
    raise CommandError(f"SAYSO_URL is {url!r}, and must be an address like {_DEFAULT_URL}.")


def _is_json(response: "httpx.Response") -> bool:
    return bool(response.headers.get("Content-Type", "").startswith("application/json"))


class UnreachableError(CommandError):
    pass


class Client:
    def __init__(self) -> None:
        import ssl

        # httpx would load a command line of its own, which takes longer than the rest of it.
        with leaving_out("httpx._main"):
            import httpx

        self.url = server_url()
        self.workspace = setting("SAYSO_WORKSPACE") or "default"
        token = setting("SAYSO_TOKEN")
        if not (token and token.isascii() and token.isprintable()):
            raise CommandError(
                "Set SAYSO_TOKEN to an API token. Make one in the console's Settings, or with `sayso admin token NAME`."
            )
        _check_url(self.url)
        # Loading the trusted certificates is slow. Plain HTTP needs none, so it gets a context that trusts nobody.
        verify = urlsplit(self.url).scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            self._http = httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=70, verify=verify)
        except (OSError, ImportError, ValueError, httpx.InvalidURL) as error:
            raise CommandError(
                f"The proxy or SSL_CERT_ variables in your environment cannot be used: {error}"
            ) from error

    def get(self, path: str, **query: object) -> Json:
        return self._json("GET", path, params={name: value for name, value in query.items() if value is not None})

    def post(self, path: str, body: str | Json = "", **query: str) -> Json:
        """Send a POST request. A body that is text is sent as it is."""
        content = body if isinstance(body, str) else json.dumps(body)
        return self._json("POST", path, content=content.encode(errors="surrogateescape"), params=query)

    def put(self, path: str, body: Json) -> Json:
        return self._json("PUT", path, content=json.dumps(body))

    def patch(self, path: str, body: Json) -> Json:
        return self._json("PATCH", path, json=body)

    def delete(self, path: str) -> Json:
        return self._json("DELETE", path)

    def upload(self, body: IO[bytes], **query: str) -> Json:
        # A server may take long over a large archive.
        return self._json("POST", "/uploads", content=body, params=query, timeout=600)

    def page_url(self, page: str, name: str) -> str:
        return f"{self.url}/w{route(self.workspace, page, name)}"

    def flow(self, name: str, version: int | None) -> Json:
        return self.get(route("flows", name, "versions", version) if version else route("flows", name))

    def listing(self, path: str, limit: int, **query: object) -> Json:
        page: Json = {"items": [], "next": ""}
        while page["next"] is not None and (wanted := limit - len(page["items"])):
            more = self.get(path, limit=min(wanted, 500), cursor=page["next"], **query)
            page = {"items": page["items"] + more["items"], "next": more["next"]}
        return page

    def log(
        self, execution: str, step: str, attempt: int | None, offset: int = 0, item: int | None = None
    ) -> Iterator[bytes]:
        path = route("flow-executions", execution, "steps", step, "logs")
        query = {name: number for name, number in (("attempt", attempt), ("item", item)) if number}
        with self._request("GET", path, params=query, headers={"Range": f"bytes={offset}-"}) as response:
            yield from response.iter_bytes()

    def download(self, path: str, **query: int) -> bytes:
        with self._request("GET", path, params=query) as response:
            return response.read()

    def items(self, execution: str, step: str, attempt: int, after: int) -> Json:
        return self.get(route("flow-executions", execution, "steps", step, "items"), attempt=attempt, cursor=after)

    def _json(self, method: str, path: str, **options: Any) -> Json:
        with self._request(method, path, **options) as response:
            return self._body_of(response)

    @contextmanager
    def _request(self, method: str, path: str, **options: Any) -> Iterator["httpx.Response"]:
        import httpx

        url = f"{self.url}/api/v1/workspaces{route(self.workspace)}{path}"
        try:
            with self._http.stream(method, url, **options) as response:
                if response.status_code in _UNAVAILABLE:
                    cause = self._detail(response) if _is_json(response) else "Sayso is not running behind it."
                    raise UnreachableError(f"{self.url} answered {response.status_code}: {cause}")
                # 416 is a log with nothing new in it.
                if not response.is_success and response.status_code != 416:
                    raise CommandError(self._detail(response))
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnreachableError(
                f"Cannot reach {self.url}: {error}. Is it running, and is SAYSO_URL right?"
            ) from error

    def _body_of(self, response: "httpx.Response") -> Json:
        response.read()
        if response.status_code == 204:
            return {}
        if _is_json(response):
            return dict(response.json())
        raise CommandError(f"{self.url} answered {response.status_code}, and not as Sayso does. Is SAYSO_URL right?")

    def _detail(self, response: "httpx.Response") -> str:
        status, body = response.status_code, self._body_of(response)
        return f"{self.url} does not accept SAYSO_TOKEN." if status == 401 else str(body.get("detail", status))
