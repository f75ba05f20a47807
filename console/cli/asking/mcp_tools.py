"""The tools of `sayso mcp`. Who decides comes from the command's options, so a model cannot choose."""

import json
import os
from pathlib import Path
from typing import Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

from console.cli.asking.mcp_gate import PROGRESS_SECONDS
from console.cli.asking.terms import STOPPING_SIGNALS
from console.cli.asking.tool_calls import request_of_claude_code
from sayso_client import Answer, AsyncClient, SaysoError, Terms


class Approval(BaseModel):
    approved: bool
    reason: str


class Reply(BaseModel):
    answer: str | None
    reason: str


class _Tools:
    def __init__(self, client: AsyncClient, terms: Terms) -> None:
        self._client, self._terms = client, terms
        self._waits: dict[anyio.CancelScope, anyio.Event] = {}

    async def ask_approval(self, context: Context, question: str, details: dict[str, Any] | None = None) -> Approval:
        """Ask a person for approval, and wait for their decision. Act only if `approved` is true.

        Put what they need to know in `details`. A `command` there is shown as a command, and a `diff` as a diff.
        """
        answer = await self._ask(context, question, {**self._terms, "details": details or {}})
        return Approval(approved=answer.approved, reason=answer.reason)

    async def ask_question(self, context: Context, question: str, choices: list[str] | None = None) -> Reply:
        """Ask a person a question, and wait. With `choices`, they pick one. `answer` is null if they gave none."""
        field = {"name": "answer", "required": True, "choices": choices or []}
        answer = await self._ask(context, question, {**self._terms, "fields": [field]})
        return Reply(answer=answer.fields.get("answer") if answer else None, reason=answer.reason)

    async def permission_prompt(
        self, context: Context, tool_name: str, input: dict[str, Any], tool_use_id: str | None = None
    ) -> str:
        """For Claude Code's --permission-prompt-tool. Do not call it yourself."""
        try:
            answer = await self._ask(context, *request_of_claude_code(tool_name, input, str(Path.cwd()), self._terms))
        except ToolError as error:
            return json.dumps({"behavior": "deny", "message": str(error)})
        verdict = (
            {"behavior": "allow", "updatedInput": input} if answer else {"behavior": "deny", "message": answer.reason}
        )
        return json.dumps(verdict)

    async def _ask(self, context: Context, question: str, terms: Terms) -> Answer:
        failure, ended = "Sayso's MCP server was stopped.", anyio.Event()
        async with anyio.create_task_group() as group:
            group.start_soon(_keep_reporting, context)
            self._waits[group.cancel_scope] = ended
            try:
                return await self._client.ask(question, **terms)
            except SaysoError as error:
                failure = str(error)
            finally:
                group.cancel_scope.cancel()
                self._waits.pop(group.cancel_scope).set()
        raise ToolError(f"Nobody was asked, so nothing is approved. {failure}")

    async def exit_on_signal(self) -> None:
        with anyio.open_signal_receiver(*STOPPING_SIGNALS) as signals:
            number = await anext(signals)
            for wait, ended in list(self._waits.items()):
                wait.cancel()
                await ended.wait()
        # The thread that reads standard input cannot be stopped.
        os._exit(128 + number)


async def _keep_reporting(context: Context) -> None:
    """A client may give up on a call that shows no progress."""
    for beat in range(1, 2**31):
        await context.report_progress(beat, message="Waiting for a person.")
        await anyio.sleep(PROGRESS_SECONDS)


async def serve_tools(client: AsyncClient, terms: Terms) -> None:
    tools, server = _Tools(client, terms), MCPServer("sayso", log_level="WARNING")
    server.add_tool(tools.ask_approval)
    server.add_tool(tools.ask_question)
    # Claude Code takes exactly one block of text from it.
    server.add_tool(tools.permission_prompt, structured_output=False)
    async with client, anyio.create_task_group() as group:
        group.start_soon(tools.exit_on_signal)
        await server.run_stdio_async()
        group.cancel_scope.cancel()
