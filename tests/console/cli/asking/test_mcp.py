"""`sayso mcp`, through the official SDK's client."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.support import mcp_server
from tests.support.client import until
from tests.support.server import SAYSO

TRACKER = ["--", sys.executable, str(Path(mcp_server.__file__))]


@asynccontextmanager
async def connected(inbox, *arguments):
    env = inbox.env | {"TRACKER_TOKEN": "t"}
    async with Client(StdioServerParameters(command=SAYSO, args=["mcp", *arguments], env=env)) as client:
        yield client


async def answered(inbox, call, verdict="approve", **body):
    """The result of a call, and the request that it made."""
    return await asyncio.gather(call, asyncio.to_thread(inbox.answer, verdict, **body))


async def abandon(inbox, call):
    waiting = asyncio.ensure_future(call)
    request = await asyncio.to_thread(inbox.request)
    waiting.cancel()
    await asyncio.to_thread(until, lambda: inbox.state_of(request) == "Cancelled")


def test_its_tools_ask_for_approval_for_an_answer_and_for_permission(inbox):
    async def use():
        async with connected(inbox, "--approver", "role:admin") as client:
            result, request = await answered(inbox, client.call_tool("ask_approval", {"question": "Go?"}), "deny")
            assert (result.structured_content["approved"], request["approvers"]) == (False, ["role:admin"])
            call = client.call_tool("ask_question", {"question": "Where?", "choices": ["eu", "us"]})
            result, _ = await answered(inbox, call, fields={"answer": "eu"})
            assert result.structured_content["answer"] == "eu"
            prompt = {"tool_name": "Bash", "input": {"command": "ls"}, "tool_use_id": "1"}
            result, request = await answered(inbox, client.call_tool("permission_prompt", prompt))
            assert request["labels"].keys() == {"agent", "directory"}
            [block] = result.content
            assert json.loads(block.text) == {"behavior": "allow", "updatedInput": {"command": "ls"}}
            assert result.structured_content is None
            await abandon(inbox, client.call_tool("ask_approval", {"question": "Still?"}))

    asyncio.run(use())


def test_a_gate_holds_the_named_tools_and_passes_the_rest(inbox):
    async def use():
        async with connected(inbox, "--gate", "close_*", *TRACKER) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["close_ticket", "whoami.v2"]
            assert not (await client.call_tool("whoami.v2", {})).is_error
            result, _ = await answered(inbox, client.call_tool("close_ticket", {"number": 1}), "deny", comment="Keep.")
            assert (result.is_error, "Keep." in result.content[0].text) == (True, True)
            result, request = await answered(inbox, client.call_tool("close_ticket", {"number": 2}))
            assert (result.content[0].text, request["details"]) == ("Closed 2.", {"number": "2"})
            await abandon(inbox, client.call_tool("close_ticket", {"number": 3}))

    asyncio.run(use())


def test_a_misspelt_gate_holds_every_tool(inbox):
    async def use():
        async with connected(inbox, "--gate", "close-ticket", *TRACKER) as client:
            await client.list_tools()
            result, _ = await answered(inbox, client.call_tool("close_ticket", {"number": 1}), "deny")
            assert result.is_error

    asyncio.run(use())
