"""The tools of an MCP server, reached at an address or started as a program."""

import asyncio
import json
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio
import httpx2
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp import types
from mcp.client.client import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from executions.agents.clients import trusted_roots
from executions.agents.endings import RunFailedError
from executions.agents.event_loop import Background
from executions.agents.scrubbing import Scrubber
from executions.agents.tools.tool import CALL_SECONDS, Excerpt, Tool, ToolError
from executions.engine.result import Failure
from executions.worker.programs.confinement import Child
from executions.worker.programs.job import Host, Job, RefusalError
from executions.worker.programs.launch import prepare
from executions.worker.programs.limiter import Limiter, start_limited
from executions.worker.programs.network.access import Access
from executions.worker.programs.reasons import last_line
from executions.worker.programs.scratch import fresh_scratch
from flows.connections.mcp_servers import secrets_of
from flows.language.expressions.tree import Template
from flows.language.program import Program
from flows.models import McpServer

# A program may have to install itself first.
_SECONDS_TO_CONNECT = 120
# `initialize` goes first, and `server/discover` only to a server that refuses that. On a request that it does not
# know, a server built on `mcp` 1.9 exits, or over HTTP fails for all its clients until it is restarted.
_MODES = ("legacy", "auto")

Streams = tuple[ObjectReceiveStream[SessionMessage | Exception], ObjectSendStream[SessionMessage]]

_LONGEST_MESSAGE_BYTES = 16 * 1024 * 1024
_SECONDS_TO_EXIT = 2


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
        """Send a tool call, and never twice: one that got no answer may still have been carried out."""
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
    """List every page of tools. An empty cursor is followed: a server that means the end by it repeats or refuses."""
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


@dataclass(frozen=True)
class ServerProcess:
    """An MCP server that is a program: confined as a step is, and spoken to through its standard streams."""

    child: Child
    limiter: Limiter
    network: Access
    errors: Excerpt

    @asynccontextmanager
    async def transport(self) -> AsyncIterator[Streams]:
        process, loop = self.child.process, asyncio.get_running_loop()
        lines = asyncio.StreamReader(_LONGEST_MESSAGE_BYTES)
        arrived, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()
        async with AsyncExitStack() as stack:
            output, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), process.stdout)
            errors, _ = await loop.connect_read_pipe(lambda: _Collecting(self.errors), process.stderr)
            requests, _ = await loop.connect_write_pipe(asyncio.Protocol, process.stdin)
            for each in (output, errors, requests, arrived, incoming, outgoing, to_send):
                stack.enter_context(closing(each))
            tasks = await stack.enter_async_context(anyio.create_task_group())
            stack.callback(tasks.cancel_scope.cancel)
            tasks.start_soon(_read, lines, arrived)
            tasks.start_soon(_write, to_send, requests)
            yield incoming, outgoing

    def cause_of_death(self) -> str | None:
        if not self.has_exited() or not self.child.process.returncode:
            return None
        said = self.errors.last_words()
        failure = self.limiter.breach() or self.network.explained(self.child.failure(said))
        return f"{failure.reason} {last_line(said)}"

    def has_exited(self) -> bool:
        """With its input closed, a server is given a moment to end by itself."""
        with suppress(subprocess.TimeoutExpired):
            self.child.process.wait(_SECONDS_TO_EXIT)
        return self.child.process.returncode is not None


@contextmanager
def started(server: McpServer, key: str, host: Host) -> Iterator[ServerProcess]:
    """Run the server with an empty /flow. In the drive, a model could plant code for it, and read its secrets."""
    program = Program(
        image=server.image or None,
        command=tuple(map(Template.literal, server.command)),
        env={name: Template.literal(value) for name, value in secrets_of(server).items()},
    )
    with ExitStack() as stack:
        scratch = stack.enter_context(fresh_scratch(key))
        (folder := scratch / "work").mkdir()
        # A job with a prompt is given pipes for its three streams.
        job = Job(
            key=key,
            execution="",
            step=server.name,
            attempt=1,
            program=program,
            scope={},
            folder=folder,
            log=scratch / "log",
            prompt=Template.literal(""),
        )
        confinement = prepare(job, host).confinement
        child, limiter = stack.enter_context(start_limited(confinement))
        stack.callback(child.end)
        stack.enter_context(limiter.watching())
        process = ServerProcess(child, limiter, confinement.network, Excerpt())
        yield process
        process.has_exited()


class _Collecting(asyncio.Protocol):
    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt

    def data_received(self, data: bytes) -> None:
        self._excerpt.write(data)


async def _read(lines: asyncio.StreamReader, arrived: ObjectSendStream[SessionMessage | Exception]) -> None:
    # A message that is too long ends the connection, as the end of the stream does.
    with suppress(ValueError, anyio.BrokenResourceError):
        async with arrived:
            async for line in lines:
                # Many servers print a banner among their messages.
                with suppress(ValueError):
                    await arrived.send(SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False)))


async def _write(to_send: ObjectReceiveStream[SessionMessage], requests: asyncio.WriteTransport) -> None:
    async for each in to_send:
        requests.write(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
