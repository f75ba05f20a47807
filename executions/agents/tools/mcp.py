"""The tools of an MCP server."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx2
from mcp import types
from mcp.client.client import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError

from executions.agents.background import Background
from executions.agents.clients import trusted_roots
from executions.agents.endings import RunFailedError
from executions.agents.scrubbing import Scrubber
from executions.agents.tools.stdio import ServerProcess, started
from executions.agents.tools.tool import CALL_SECONDS, Tool, ToolError
from executions.engine.result import Failure
from executions.runners.job import Host, RefusalError
from flows.mcp_servers import secrets_of
from flows.models import McpServer

# A program may have to install itself first.
_SECONDS_TO_CONNECT = 120
# `initialize` goes first, and `server/discover` only to a server that refuses that. On a request that it does not
# know, a server built on `mcp` 1.9 exits, or over HTTP fails for all its clients until it is restarted.
_MODES = ("legacy", "auto")


@dataclass(frozen=True)
class Servers:
    host: Host
    background: Background
    scrub: Scrubber

    @contextmanager
    def tools_of(self, server: McpServer, job_key: str) -> Iterator[list[Tool]]:
        for mode in _MODES:
            process: ServerProcess | None = None
            with ExitStack() as stack:
                try:
                    if not server.url:
                        process = stack.enter_context(started(server, job_key, self.host))
                    transport = process.transport() if process else _over_http(server.url, secrets_of(server))
                    connecting = Client(transport, mode=mode, validate_tool_results=False)
                    client = stack.enter_context(self.background.entered(connecting, _SECONDS_TO_CONNECT))
                    listed = self.background.call(partial(_listed_tools, client), _SECONDS_TO_CONNECT)
                except (RunFailedError, RefusalError):
                    raise
                except Exception as error:
                    if mode != _MODES[-1] and _is_servers_answer(error):
                        continue
                    cause = self.scrub.quote((process and process.cause_of_death()) or _words_of(error))
                    failure = Failure(f"The MCP server '{server.name}' cannot be used: {cause}.")
                    raise RunFailedError(failure) from None
                yield [self._tool(server, client, each) for each in listed]
                return

    def _tool(self, server: McpServer, client: Client, listed: types.Tool) -> Tool:
        name, description = self.scrub(f"{server.name}/{listed.name}"), self.scrub(listed.description or "")
        return Tool(name, description, listed.input_schema, partial(self._call, client, listed.name))

    def _call(self, client: Client, name: str, arguments: dict[str, Any]) -> str:
        """Never sent twice: a call that got no answer may still have been carried out."""
        try:
            result = self.background.call(partial(client.call_tool, name, arguments), CALL_SECONDS)
        except RunFailedError:
            raise
        except Exception as error:
            raise ToolError(f"The server gave no result, though it may have acted: {_words_of(error)}") from None
        if result.is_error:
            raise ToolError(f"The tool failed: {_text_of(result)}")
        return _text_of(result)


@asynccontextmanager
async def _over_http(url: str, headers: dict[str, str]) -> AsyncIterator[Any]:
    timeout = httpx2.Timeout(CALL_SECONDS, connect=15)
    async with (
        httpx2.AsyncClient(headers=headers, timeout=timeout, verify=trusted_roots()) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams


async def _listed_tools(client: Client) -> list[types.Tool]:
    """An empty cursor is a cursor. A server that means the end by it starts over, or refuses it."""
    tools: dict[str, types.Tool] = {}
    cursor, followed = None, set[str]()
    while True:
        try:
            page = await client.list_tools(cursor=cursor)
        except MCPError as error:
            if cursor == "" and error.code == types.INVALID_PARAMS:
                break
            raise
        new = {tool.name: tool for tool in page.tools if tool.name not in tools}
        tools |= new
        if (cursor := page.next_cursor) is None or (cursor in followed and not new):
            break
        followed.add(cursor)
    return list(tools.values())


def _text_of(result: types.CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(map(_text_of_block, result.content)) or "The tool gave no text."


def _text_of_block(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(uri=uri):
            return str(uri)
    return f"[Content of the type {block.type} is left out.]"


def _is_servers_answer(error: BaseException) -> bool:
    cause = _innermost(error)
    return isinstance(cause, MCPError) and not isinstance(cause, ConnectionClosedError | RequestTimeoutError)


def _words_of(error: BaseException) -> str:
    cause = _innermost(error)
    return str(cause) or type(cause).__name__


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
