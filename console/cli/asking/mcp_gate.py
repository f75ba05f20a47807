"""`sayso mcp --gate`: passes messages between an MCP client and a server, and holds some tools' calls for approval.

It relays lines, not the SDK's objects, so that all else which the two can say to each other arrives unchanged.
"""

import asyncio
import os
import sys
import threading
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from console.cli.asking.terms import STOPPING_SIGNALS
from console.cli.asking.tool_calls import request_about
from console.cli.terminal import say
from flows.base.errors import CommandError
from flows.language.json_values import JsonError, compact, read_json, read_request
from sayso_client import AsyncClient, SaysoError, Terms

PROGRESS_SECONDS = 15
_LONGEST_LINE_BYTES = 2**30
_SECONDS_TO_EXIT = 2


class Gate:
    def __init__(self, client: AsyncClient, patterns: list[str], terms: Terms) -> None:
        self._client, self._patterns, self._terms = client, [each.lower() for each in patterns], terms
        # By the compact JSON of a message's id.
        self._held: dict[str, asyncio.Task[None]] = {}
        self._listings: set[str] = set()
        self._tools: set[str] = set()
        self._holds_all = False

    async def serve(self, command: list[str]) -> int:
        """Relay until either side ends, and return the server's exit code."""
        variables = {name: value for name, value in os.environ.items() if name != "SAYSO_TOKEN"}
        pipe = asyncio.subprocess.PIPE
        try:
            self._server = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, env=variables, limit=_LONGEST_LINE_BYTES
            )
        except OSError as error:
            raise CommandError(f"The server {command[0]!r} cannot be started: {error.strerror}.") from None
        from_client, from_server = asyncio.create_task(self._read_client()), asyncio.create_task(self._read_server())
        for number in STOPPING_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, from_client.cancel)
        await asyncio.wait([from_client, from_server], return_when=asyncio.FIRST_COMPLETED)
        waiting = [from_client, *self._held.values()]
        for task in waiting:
            task.cancel()
        await asyncio.wait(waiting)
        assert self._server.stdin
        for stop in (self._server.stdin.close, self._server.terminate, self._server.kill):
            with suppress(ProcessLookupError, TimeoutError):
                stop()
                await asyncio.wait_for(self._server.wait(), _SECONDS_TO_EXIT)
        await asyncio.wait([from_server], timeout=_SECONDS_TO_EXIT)
        return 1 if self._server.returncode else 0

    async def _read_client(self) -> None:
        lines, loop = asyncio.Queue[bytes](), asyncio.get_running_loop()

        def read() -> None:
            # Not `sys.stdin`, whose lock this thread would hold when Python exits.
            with suppress(RuntimeError), os.fdopen(os.dup(0), "rb") as stream:
                for line in stream:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
                loop.call_soon_threadsafe(lines.put_nowait, b"")

        threading.Thread(target=read, daemon=True).start()
        while line := await lines.get():
            if line.strip():
                self._take(line)

    def _take(self, line: bytes) -> None:
        """What is passed on is written anew, so the server cannot read a call in it that was not read here."""
        try:
            message = read_request(line)
            text, key = compact(message), compact(message.get("id")) if isinstance(message, dict) else ""
        except JsonError as error:
            return _refuse(None, -32700, str(error))
        match message:
            case {"method": "tools/call", "params": {"name": str(tool)}} if not self._is_held(tool):
                self._send(text)
            case {"method": "tools/call", "id": _, "params": {"name": str()}} if key not in self._held:
                self._held[key] = asyncio.create_task(self._hold(message, text))
                self._held[key].add_done_callback(lambda _: self._held.pop(key))
            case {"method": "tools/call"}:
                _refuse(message.get("id"), -32600, "A call needs the name of a tool, and an id of its own.")
            case {"method": "notifications/cancelled", "params": {"requestId": id}} if compact(id) in self._held:
                self._held[compact(id)].cancel()
            case dict():
                self._listings |= {key} if message.get("method") == "tools/list" else set()
                self._send(text)
            case _:
                _refuse(None, -32600, "Send one message on each line. A batch is not passed on.")
        return None

    def _is_held(self, tool: str) -> bool:
        return self._holds_all or any(fnmatchcase(tool.strip().lower(), pattern) for pattern in self._patterns)

    async def _hold(self, message: dict[str, Any], text: str) -> None:
        call = message["params"]
        arguments = call.get("arguments") or {}
        beats = asyncio.create_task(_keep_reporting(call.get("_meta")))
        try:
            shown = arguments if isinstance(arguments, dict) else {"arguments": arguments}
            question, terms = request_about("An agent", call["name"], shown, self._terms, knows_tools=False)
            answer = await self._client.ask(question, **terms)
            refusal = "" if answer else answer.reason
        except SaysoError as error:
            refusal = f"Sayso could not ask for approval. {error}"
        finally:
            beats.cancel()
        if refusal:
            content = [{"type": "text", "text": f"The call was not made. {refusal}"}]
            _tell({"id": message["id"], "result": {"content": content, "isError": True, "resultType": "complete"}})
        else:
            self._send(text)

    def _send(self, text: str) -> None:
        assert self._server.stdin
        self._server.stdin.write(f"{text}\n".encode())

    async def _read_server(self) -> None:
        assert self._server.stdout
        while line := await self._server.stdout.readline():
            if self._listings:
                with suppress(JsonError):
                    self._note_tools(read_json(line))
            _write(line)

    def _note_tools(self, message: object) -> None:
        """A name that matches no tool is a slip, which would leave open the very tool that was meant."""
        match message:
            case {"id": id, "result": {"tools": list(tools), **rest}} if compact(id) in self._listings:
                self._listings.remove(compact(id))
                self._tools |= {str(tool.get("name")).lower() for tool in tools if isinstance(tool, dict)}
                unknown = [each for each in self._patterns if not any(fnmatchcase(tool, each) for tool in self._tools)]
                self._holds_all = bool(unknown)
                if unknown and not rest.get("nextCursor"):
                    known = ", ".join(sorted(self._tools))
                    say(f"The server has no tool {unknown[0]!r}, so every call is held. Its tools are: {known}.")


async def _keep_reporting(meta: object) -> None:
    """A client may give up on a call with no progress. The server's own progress follows, so this stays below 0."""
    if isinstance(meta, dict) and "progressToken" in meta:
        for beat in range(1, 2**31):
            report = {"progressToken": meta["progressToken"], "progress": -1 / beat, "message": "Waiting for a person."}
            _tell({"method": "notifications/progress", "params": report})
            await asyncio.sleep(PROGRESS_SECONDS)


def _refuse(id: object, code: int, reason: str) -> None:
    _tell({"id": id, "error": {"code": code, "message": reason}})


def _tell(message: dict[str, Any]) -> None:
    _write(f"{compact({'jsonrpc': '2.0', **message})}\n".encode())


def _write(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()
