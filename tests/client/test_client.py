"""The Python client, against a real server."""

import asyncio
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import anyio
import pytest

from sayso_client import AsyncClient, Client, NotApprovedError, RefusedError, ask, ask_async, requires_approval
from sayso_client.login import Login, find_login, store_login
from tests.support.asking import ending
from tests.support.flow_builders import script
from tests.support.model_server import KEY, calls

ROOT = Path(__file__).parents[2]


@pytest.fixture
def pool(inbox, monkeypatch):
    """Threads in which a call can wait, with the asker's token in the environment."""
    for name, value in inbox.env.items():
        monkeypatch.setenv(name, value)
    with ThreadPoolExecutor() as threads:
        yield threads


def test_an_answer_is_true_only_if_it_is_a_yes(inbox, pool):
    asked = pool.submit(ask, "How many?", fields=[{"name": "n"}], files={"a.bin": b"\xff"})
    assert inbox.answer(fields={"n": "3"})["files"][0]["size"] == 1
    assert (bool(asked.result()), asked.result().fields) == (True, {"n": "3"})
    asked = pool.submit(asyncio.run, ask_async("Sure?"))
    inbox.answer("deny", comment="No.")
    assert (bool(asked.result()), asked.result().reason) == (False, f"Denied by {inbox.approver.name}: No.")
    with Client() as client:
        assert not client.request("Later?")
        with pytest.raises(RefusedError, match="can only ask"):
            client.start("any")


def test_a_guarded_function_shows_its_arguments_and_runs_only_on_a_yes(inbox, pool):
    paid = []

    @requires_approval("Pay?", hide=["card"])
    def pay(amount, card, currency="EUR"):
        paid.append(amount)

    @requires_approval
    async def pay_later(amount):
        paid.append(amount)

    called = pool.submit(pay, Decimal("1.10"), "4242")
    assert inbox.answer("deny")["details"] == {"amount": "1.10", "currency": "EUR"}
    assert isinstance(called.exception(), NotApprovedError)
    called = pool.submit(asyncio.run, pay_later(2))
    assert inbox.answer()["target"] == "Call pay_later?"
    assert (called.result(), paid) == (None, [2])


def test_a_cancelled_wait_withdraws_its_request(inbox, pool):
    opened = []

    async def give_up():
        with anyio.CancelScope() as scope:
            await ask_async("Sure?", on_open=lambda request: (opened.append(request.data), scope.cancel()))

    anyio.run(give_up)
    assert inbox.state_of(opened[0]) == "Cancelled"


def test_a_flow_is_started_and_awaited(admin):
    step = script("a", 'echo "n=${{ inputs.n }}" >> "$SAYSO_OUTPUTS"')
    flow = admin.save_flow(step, inputs=[{"name": "n"}], outputs={"n": "${{ steps.a.outputs.n }}"})

    async def run():
        async with AsyncClient(admin.url, admin.token) as client:
            return await client.result((await client.start(flow, {"n": 2}, key=flow)).name)

    ended = asyncio.run(run())
    with Client(admin.url, admin.token) as client:
        assert client.result(client.start(flow, {"n": 2}, key=flow).name) == ended
    assert (bool(ended), ended.outputs) == (True, {"n": "2"})


def test_a_stored_token_goes_only_to_its_own_server(tmp_path, monkeypatch):
    for name in ("SAYSO_URL", "SAYSO_TOKEN", "SAYSO_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    store_login(stored := Login("https://one.example", "secret", "team"))
    assert find_login() == find_login("https://one.example/") == stored
    assert find_login("https://two.example") == Login("https://two.example")
    assert (tmp_path / "sayso/login.json").stat().st_mode & 0o077 == 0


def test_it_works_with_nothing_but_httpx(inbox, tmp_path):
    shutil.copytree(ROOT / "client/sayso_client", tmp_path / "sayso_client")
    program = "import sys; before = set(sys.modules)\nfrom sayso_client import ask\nassert ask('Go?')\n"
    program += "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    with inbox.running(sys.executable, "-c", program, cwd=tmp_path) as process:
        inbox.answer()
        code, loaded, _ = ending(process)
    assert (code, {"console", "executions", "flows", "django", "pydantic"} & set(loaded.split())) == (0, set())


def run_example(inbox, model, name):
    provider = {"OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": KEY, "MODEL": "small"}
    no_traces = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}
    return inbox.running(sys.executable, ROOT / "client/examples" / name, **provider, **no_traces)


def test_the_langgraph_example_goes_on_after_its_interrupt(inbox, model):
    model.script("DELETE FROM sessions;")
    with run_example(inbox, model, "with_langgraph.py") as process:
        assert inbox.answer()["details"]["command"] == "DELETE FROM sessions;"
        assert ending(process)[:2] == (0, "Ran: DELETE FROM sessions;\n")


def test_the_agents_sdk_example_calls_its_tool_only_on_a_yes(inbox, model):
    model.script(calls("refund", order="A-17", cents=9000), calls("refund", order="A-17", cents=900), "Done.")
    with run_example(inbox, model, "with_openai_agents.py") as process:
        assert inbox.answer("deny", comment="It cost 900.")["details"] == {"order": "A-17", "cents": "9000"}
        inbox.answer()
        assert ending(process)[:2] == (0, "Refunded 900 cents of A-17.\nDone.\n")
    assert "It cost 900." in model.requests[1].text
