"""Insights over a million executions, what traces and budgets add, and how soon an alert comes."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.benchmarks.engine import chain, run_all
from tests.benchmarks.listings import getting, multiply
from tests.benchmarks.timing import CHAIN, disk_folder, fresh_server, report, seconds_in_turn, seconds_of
from tests.support.client import body_of, until
from tests.support.flow_builders import agent, approval, script
from tests.support.http_service import http_service
from tests.support.mailboxes import webhook_receiver
from tests.support.model_server import calls, model_server
from tests.support.server import Server

EXECUTIONS, FLOWS, TURNS, FAILURES = 1_000_000, 20, 40, 40
QUERIES = {
    "30 days": {},
    "30 days in Kathmandu": {"timezone": "Asia/Kathmandu"},
    "30 days of one flow, in Kathmandu": {"timezone": "Asia/Kathmandu", "flow": "flow-5"},
}
# Over the 29 days before now, with durations from a second to two hours.
_START = f"datetime('now', -(copy * 2505600 / {EXECUTIONS} + 7200) || ' seconds')"
_END = f"datetime({_START}, (1 + 7200 * 100 / (100 + copy * 7919 % 49999)) || ' seconds')"
_STATE = "CASE copy % 23 WHEN 0 THEN 'Failed' ELSE 'Succeeded' END"


def add_agent(client, model):
    body_of(client.put("/providers/local", json=model.provider("openai")))
    body_of(client.post("/agents", json={"metadata": {"name": "helper"}, "spec": {"model": "local/small"}}))


def start_originals(client):
    """One execution of each flow, with one attempt. The first asks a person, and the second a model."""
    asking = client.launch(approval(), name="flow-0")
    body_of(client.decide(asking.approval()))
    with model_server() as model:
        model.script("Done.")
        add_agent(client, model)
        client.launch(agent("a", "helper"), name="flow-1").ended()
    for number in range(2, FLOWS):
        client.launch(script("a"), name=f"flow-{number}").ended()


def fill(database):
    def copy(table, where, **changed):
        multiply(database, table, where, EXECUTIONS, 100, **changed)

    own = {"state": _STATE, "started_at": _START, "finished_at": _END}
    copy("execution", f"id = copy % {FLOWS} + 1", name="'x' || copy", created_at=_START, changed_at=_START, **own)
    copy("attempt", f"id = copy % {FLOWS} + 1", execution_id="copy", **own)
    asks, spends = (f"id = 1 AND copy % {FLOWS} = {place}" for place in (0, 1))
    copy("approval", asks, attempt_id="copy", name="'x' || copy", created_at=_START, closed_at=_END)
    copy("vote", asks, approval_id="copy", at=_END)
    copy("receipt", spends, attempt_id="copy")
    copy("charge", spends, receipt_id="copy", attempt_id="copy", execution_id="copy")
    database.execute("DELETE FROM executions_summaryprogress")


def among_a_million():
    with disk_folder() as folder:
        with Server(folder) as server:
            start_originals(server.client())
        with closing(sqlite3.connect(server.data / "sayso.sqlite3")) as database:
            database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -300000")
            with database:
                fill(database)
        code = "from executions.insights.summaries import summarise; summarise(3600)"
        command, env = [sys.executable, "manage.py", "shell", "-v0", "-c", code], {"SAYSO_DATA_DIR": str(server.data)}
        seconds = seconds_of(lambda: subprocess.run(command, env=os.environ | env, check=True))
        report("making all summaries, as after an upgrade", f"{seconds:.0f} s")
        with Server(folder) as server:
            client = server.client()
            for label, query in QUERIES.items():
                [seconds] = seconds_in_turn(getting(client, "/insights", query), runs=11)
                runs = getting(client, "/insights", query)()["total"]["runs"]
                report(f"{label}, {runs:,} runs", f"{seconds * 1000:.0f} ms")


def traces():
    with http_service() as collector:
        collector.replies = [(200, b"")]
        with fresh_server() as plain, fresh_server(OTEL_EXPORTER_OTLP_ENDPOINT=collector.url) as traced:
            flows = [(client := each.client(), client.save_flow(*chain(CHAIN))) for each in (plain, traced)]
            off, on = seconds_in_turn(*(lambda each=each: run_all(*each, 1) for each in flows), runs=7)
    report("exporting traces adds to a step", f"{(on - off) * 1000 / CHAIN:.1f} ms")


def budgets():
    with fresh_server() as server, model_server() as model:
        add_agent(client := server.client(), model)

        def turns(**spec):
            model.script(*[calls("list_files")] * (TURNS - 1), "Done.")
            client.launch(agent("a", "helper"), **spec).ended()

        without, under = seconds_in_turn(turns, lambda: turns(budget={"usd": 100}), runs=3)
    report("an execution's budget adds to a model's turn", f"{(under - without) * 1000 / TURNS:.1f} ms")


def alerts():
    with fresh_server() as server, webhook_receiver() as receiver:
        client = server.client()
        body_of(client.put("/notifications/ops", json={"url": f"json://127.0.0.1:{receiver.port}"}))
        flow = client.save_flow(script("a", "false"))
        for started in [client.start(flow) for _ in range(FAILURES)]:
            started.ended()
        seconds = seconds_of(lambda: until(lambda: receiver.received))
    assert [each["title"] for each in receiver.received] == [f"Failed: {FAILURES} executions of {flow}"]
    report(f"from the last of {FAILURES} failures to their one message", f"{seconds:.1f} s")


def run():
    among_a_million()
    traces()
    budgets()
    alerts()
