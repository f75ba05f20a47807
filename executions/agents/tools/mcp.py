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


@dataclass(frozen=True)
class Servers:
    host: Host
    background: Background
    scrub: Scrubber

    @contextmanager
    def tools_of(self, server: McpServer, job_key: str) -> Iterator[list[Tool]]:
        process: ServerProcess | None = None
        with ExitStack() as stack:
            try:
                if not server.url:
                    process = stack.enter_context(started(server, job_key, self.host))
                transport = process.transport() if process else _over_http(server.url, secrets_of(server))
                connecting = Client(transport, validate_tool_results=False)
                client = stack.enter_context(self.background.entered(connecting, _SECONDS_TO_CONNECT))
                listed = self.background.call(partial(_listed_tools, client), _SECONDS_TO_CONNECT)
            except (RunFailedError, RefusalError):
                raise
            except Exception as error:
                cause = self.scrub.quote((process and process.cause_of_death()) or _words_of(error))
                raise RunFailedError(Failure(f"The MCP server '{server.name}' cannot be used: {cause}.")) from None
            yield [self._tool(server, client, each) for each in listed]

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
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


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


def _words_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
