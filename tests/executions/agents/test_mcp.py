"""Tools of a real MCP server, over HTTP and as a program."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from msgspec import structs

from executions.agents import probes
from executions.engine.states import State
from executions.runtime.host import this_host
from executions.worker.programs.job import NetworkRules
from executions.worker.programs.processes import pids_with_variable
from flows.base.errors import ConflictError
from flows.connections.mcp_servers import Target, set_mcp_server
from tests.executions.by_hand import work_until_idle
from tests.support import mcp_server
from tests.support.flow_builders import HOLDS_MEMORY
from tests.support.model_server import Reply, calls
from tests.support.server import free_port, unique

TOKEN = unique("tracker-token")


@pytest.fixture(scope="module")
def http_server():
    with mcp_server.over_http() as served:
        yield served


@pytest.fixture
def closed(desk, http_server):
    """The tickets that the workspace's server `tracker` has closed."""
    url, tickets = http_server
    tickets.clear()
    set_mcp_server(desk.member, "tracker", "", Target(url, [], ""), {"Authorization": f"Bearer {TOKEN}"})
    return tickets


def ask_who(request):
    [alias] = [name for tool in request.body["tools"] if "whoami" in (name := tool["function"]["name"])]
    assert "." not in alias
    return calls(alias)


def test_over_http_a_call_is_made_with_the_headers_and_they_stay_hidden(desk, closed):
    wrong = calls("tracker__close_ticket", number="many")
    run = desk.run(calls("tracker__close_ticket", number=4), ask_who, wrong, "Done.", mcp_servers=["tracker"])
    assert (closed, run.call_states) == ([4], ["Succeeded", "Succeeded", "Failed"])
    assert run.results[:2] == ["Closed 4.", f"token *** of {len(TOKEN)} characters, beside HTTP"]
    assert [call.tool for call in run.receipt.tool_calls[:2]] == ["tracker/close_ticket", "tracker/whoami.v2"]


@pytest.mark.parametrize("gated", ["tracker", "tracker/close_ticket"])
def test_a_servers_call_waits_for_a_person(desk, closed, gated):
    by_its_stored_name = ("tracker/close_ticket", {"number": 5})
    reply = Reply(calls=[by_its_stored_name, ("tracker__close_ticket", {"number": 4})])
    run = desk.run(reply, "Done.", mcp_servers=["tracker"], approve_tools=[gated])
    assert closed == []
    run.decide()
    work_until_idle()
    assert (closed, run.call_states) == ([4], ["Invalid", "Succeeded"])


def test_gating_a_tool_that_the_server_lacks_is_refused(desk, closed):
    run = desk.run(mcp_servers=["tracker"], approve_tools=["tracker/close_tickets"])
    assert ("no such tool" in run.step.reason, run.step.final, desk.model.requests) == (True, True, [])


@pytest.mark.usefixtures("sandboxed")
def test_a_program_is_confined_apart_from_the_shell_and_ends_at_a_pause(desk, settings):
    settings.SANDBOX_PATHS = tuple(map(Path, (sys.prefix, sys.base_prefix, mcp_server.__file__)))
    program = Target("", [sys.executable, mcp_server.__file__], "")
    set_mcp_server(desk.member, "tracker", "", program, {"TRACKER_TOKEN": TOKEN})
    running = []

    def look_round(_):
        running.extend(pids_with_variable(f"TRACKER_TOKEN={TOKEN}"))
        return calls("shell", command="env | grep -c TRACKER")

    run = desk.run(
        calls("write_file", path="planted.py", content=""),
        ask_who,
        look_round,
        calls("tracker__close_ticket", number=4),
        "Done.",
        tools=["files", "shell"],
        mcp_servers=["tracker"],
        approve_tools=["tracker/close_ticket"],
    )
    assert run.results[1:] == [f"token *** of {len(TOKEN)} characters, beside []", "Exited with code 1.\n0\n"]
    assert (bool(running), list(pids_with_variable(f"TRACKER_TOKEN={TOKEN}"))) == (True, [])
    run.decide()
    work_until_idle()
    assert (run.step.state, run.results[-1]) == (State.SUCCEEDED, "Closed 4.")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["sh", "-c", 'echo "Bad token $TRACKER_TOKEN" >&2; exit 7'], "Exited with code 7. Bad token ***."),
        (["no-such-server"], "no-such-server"),
    ],
)
@pytest.mark.parametrize("sandbox", ["off", "auto"])
def test_a_program_that_does_not_start_is_explained(desk, settings, sandbox, command, cause):
    settings.SANDBOX = sandbox
    set_mcp_server(desk.member, "tracker", "", Target("", command, ""), {"TRACKER_TOKEN": TOKEN})
    reason = desk.run(mcp_servers=["tracker"]).step.reason
    assert ("The MCP server 'tracker' cannot be used" in reason, cause in reason) == (True, True), reason


@pytest.mark.usefixtures("sandboxed")
@pytest.mark.parametrize(
    ("script", "cause", "blames_network"),
    [("exit 7", "code 7", True), (HOLDS_MEMORY, "out of memory", False)],
)
def test_a_missing_network_is_blamed_unless_a_limit_killed_the_program(
    member, monkeypatch, script, cause, blames_network
):
    which, host = shutil.which, this_host()
    monkeypatch.setattr(shutil, "which", lambda name, **options: None if name == "pasta" else which(name, **options))
    host = structs.replace(host, network=NetworkRules(), limits=structs.replace(host.limits, memory_bytes=32 * 2**20))
    server = set_mcp_server(member, "tracker", "", Target("", ["bash", "-c", script], ""), None)
    with pytest.raises(ConflictError, match=cause) as refusal:
        probes.tools_of(server, host)
    assert ("It had no network" in str(refusal.value)) == blames_network


def test_a_silent_program_is_stopped_by_the_timeout(desk):
    set_mcp_server(desk.member, "tracker", "", Target("", ["sleep", "600"], ""), {"TRACKER_TOKEN": TOKEN})
    run = desk.run(mcp_servers=["tracker"], step={"timeout_seconds": 1})
    assert (run.step.reason, list(pids_with_variable(f"TRACKER_TOKEN={TOKEN}"))) == ("Timed out after 1 second.", [])


def test_an_admin_can_try_a_server(desk, closed):
    tools = probes.tools_of(desk.member.workspace.mcp_servers.get(), this_host())
    assert (tools[0].name, tools[0].description) == ("tracker/close_ticket", "Close a ticket.")
    down = set_mcp_server(desk.member, "down", "", Target(f"http://127.0.0.1:{free_port()}/mcp", [], ""), None)
    with pytest.raises(ConflictError, match="'down' cannot be used"):
        probes.tools_of(down, this_host())


# Gives the answer for a request's method and cursor, and exits if it has none.
SCRIPTED = """
import json, sys
answers = json.loads(sys.argv[1])
for request in map(json.loads, sys.stdin):
    if "id" in request:
        answer = answers[request["method"]][request.get("params", {}).get("cursor", "first")]
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)
"""
ABOUT = {"capabilities": {"tools": {}}, "serverInfo": {"name": "scripted", "version": "1"}}
HANDSHAKE = {"initialize": {"first": {"result": ABOUT | {"protocolVersion": "2025-03-26"}}}}
UNCACHED = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}


def page(*names, **more):
    return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]} | more}


def tools_of_scripted(member, answers):
    program = Target("", [sys.executable, "-c", SCRIPTED, json.dumps(answers)], "")
    return [tool.name for tool in probes.tools_of(set_mcp_server(member, "s", "", program, {}), this_host())]


def test_a_server_that_exits_on_a_request_of_a_later_protocol_is_sent_none(member):
    assert tools_of_scripted(member, HANDSHAKE | {"tools/list": {"first": page("a")}}) == ["s/a"]


def test_a_server_with_no_handshake_is_discovered(member):
    answers = {
        "initialize": {"first": {"error": {"code": -32601, "message": "Method not found"}}},
        "server/discover": {"first": {"result": ABOUT | UNCACHED | {"supportedVersions": ["2026-07-28"]}}},
        "tools/list": {"first": page("a", **UNCACHED)},
    }
    assert tools_of_scripted(member, answers) == ["s/a"]


@pytest.mark.parametrize(
    ("after_empty", "names"),
    [
        (page(nextCursor="last"), ["s/a", "s/b"]),
        (page("a", nextCursor=""), ["s/a"]),
        ({"error": {"code": -32602, "message": "Invalid cursor"}}, ["s/a"]),
    ],
    ids=["goes on", "starts over", "refuses"],
)
def test_an_empty_cursor_is_followed(member, after_empty, names):
    pages = {"first": page("a", nextCursor=""), "": after_empty, "last": page("b")}
    assert tools_of_scripted(member, HANDSHAKE | {"tools/list": pages}) == names
