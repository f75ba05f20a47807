"""The API client, with what the commands need of it."""

import json
import sys
from collections.abc import Iterator
from typing import IO

import sayso_client
from console.cli.imports import deferring, leaving_out
from console.cli.terminal import Json
from sayso_client.login import route


class Client(sayso_client.Client):
    def __init__(self, url: str | None = None, token: str | None = None, workspace: str | None = None) -> None:
        # httpx would load a command line of its own, which takes longer than the rest of it.
        # The others are for async calls, for TLS and for host names that are not ASCII.
        with leaving_out("httpx._main"), deferring("anyio", "certifi", "idna"):
            super().__init__(url, token, workspace)

    def get(self, path: str, **query: object) -> Json:
        return self.call("GET", path, params={name: value for name, value in query.items() if value is not None})

    def post(self, path: str, body: str | Json = "", **query: str) -> Json:
        """Send a POST request. A body that is text is sent as it is."""
        content = body if isinstance(body, str) else json.dumps(body)
        return self.call("POST", path, content=content.encode(errors="surrogateescape"), params=query)

    def post_slowly(self, path: str, body: Json) -> Json:
        """For work that the server may take long over."""
        return self.call("POST", path, content=json.dumps(body), timeout=600)

    def put(self, path: str, body: Json) -> Json:
        return self.call("PUT", path, content=json.dumps(body))

    def patch(self, path: str, body: Json) -> Json:
        return self.call("PATCH", path, json=body)

    def delete(self, path: str) -> Json:
        return self.call("DELETE", path)

    def upload(self, body: IO[bytes], **query: str) -> Json:
        # A server may take long over a large archive.
        return self.call("POST", "/uploads", content=body, params=query, timeout=600)

    def page_url(self, page: str, name: str) -> str:
        return self.login.page_url(page, name)

    def flow(self, name: str, version: int | None) -> Json:
        return self.get(route("flows", name, "versions", version) if version else route("flows", name))

    def listing(self, path: str, limit: int = sys.maxsize, **query: object) -> Json:
        """The items of as many pages as it takes, as one page."""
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
        with self.stream(path, params=query, headers={"Range": f"bytes={offset}-"}) as response:
            yield from response.iter_bytes()

    def download(self, path: str, **query: int) -> bytes:
        with self.stream(path, params=query) as response:
            return response.read()

    def items(self, execution: str, step: str, attempt: int, after: int) -> Json:
        return self.get(route("flow-executions", execution, "steps", step, "items"), attempt=attempt, cursor=after)
