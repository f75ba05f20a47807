"""An MCP server that is a program: confined as a step is, and spoken to through its standard streams."""

import asyncio
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from executions.agents.tools.excerpts import Excerpt
from executions.runners.job import Host, Job
from executions.runners.launch import prepare
from executions.runners.limiter import Limiter, start_limited
from executions.runners.network.access import Access
from executions.runners.reasons import last_line
from executions.runners.runner import Child
from executions.runners.scratch import fresh_scratch
from flows.mcp_servers import secrets_of
from flows.models import McpServer
from flows.spec.expressions.tree import Template
from flows.spec.program import Program

Streams = tuple[ObjectReceiveStream[SessionMessage | Exception], ObjectSendStream[SessionMessage]]

_LONGEST_MESSAGE_BYTES = 16 * 1024 * 1024
_SECONDS_TO_EXIT = 2


@dataclass(frozen=True)
class ServerProcess:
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
        failure = self.network.explained(self.limiter.breach() or self.child.failure(said))
        return f"{failure.reason} {last_line(said)}"

    def has_exited(self) -> bool:
        """With its input closed, a server is given a moment to end by itself."""
        with suppress(subprocess.TimeoutExpired):
            self.child.process.wait(_SECONDS_TO_EXIT)
        return self.child.process.returncode is not None


@contextmanager
def started(server: McpServer, key: str, host: Host) -> Iterator[ServerProcess]:
    """Its /flow is an empty folder. In the drive, a model could plant code for it to load, and so read its secrets."""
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
        runner = prepare(job, host).runner
        child, limiter = stack.enter_context(start_limited(runner))
        stack.callback(child.end)
        stack.enter_context(limiter.watching())
        process = ServerProcess(child, limiter, runner.network, Excerpt())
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
