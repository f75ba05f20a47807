"""/metrics, and the log as JSON."""

import json
import logging
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from console.operations.json_logs import JsonFormatter
from executions.actions.deletion import delete_expired
from tests.executions.by_hand import launch, work_until_idle
from tests.support.flow_builders import approval, script, sleep
from tests.support.server import Server

TOKEN = "a-token-that-is-long-enough"


@pytest.fixture
def scrape(client, settings, member):
    settings.METRICS_TOKEN = TOKEN
    # Prometheus knows a node by its own address, not by the public one.
    return lambda proof=f"Bearer {TOKEN}": client.get("/metrics", headers={"Authorization": proof, "Host": "node-1"})


def figures(response):
    families = text_string_to_metric_families(response.content.decode())
    return {" ".join([each.name, *each.labels.values()]): each.value for family in families for each in family.samples}


def test_metrics_need_their_token_and_are_off_without_one(scrape, settings):
    assert {scrape(proof).status_code for proof in ("", "Bearer ", "Bearer wrong", "Bearer é", TOKEN)} == {401}
    settings.METRICS_TOKEN = ""
    assert scrape("Bearer ").status_code == 404


def test_metrics_count_the_work_and_name_none_of_it(scrape, member):
    for step in (approval(), script("a", "false"), sleep(seconds=10)):
        launch(member, step)
    work_until_idle()
    launch(member, script("a"), name="payroll")
    launch(member, script("a", runner="payroll"))
    with time_machine.travel(timezone.now() + timedelta(seconds=100)):
        response = scrape()
    found = figures(response)
    assert (found["sayso_executions Waiting"], found["sayso_executions_recently_ended Failed"]) == (1, 1)
    assert found["sayso_executions Running"] + found["sayso_executions Pending"] == 3
    assert (found["sayso_attempts_queued"], found["sayso_approvals_open"], found["sayso_database_up"]) == (1, 1, 1)
    assert found["sayso_queue_wait_seconds"] >= 100
    assert (found["sayso_runner_attempts_queued"], found["sayso_runners online"]) == (1, 0)
    assert found["sayso_runner_queue_wait_seconds"] >= 100
    assert found["sayso_timer_delay_seconds"] >= 90
    assert not any(name in response.content.decode() for name in ("payroll", "default", "owner"))
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        assert figures(scrape())["sayso_executions_recently_ended Failed"] == 0


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL rightly reads a small table whole.")
def test_neither_metrics_nor_retention_read_all_of_the_history(scrape, settings):
    settings.RETENTION_DAYS = 7
    with CaptureQueriesContext(connection) as chore:
        delete_expired()
    queries = list(chore)
    with CaptureQueriesContext(connection) as request:
        scrape()
    with connection.cursor() as cursor:
        plans = [
            row[-1] for query in (*queries, *request) for row in cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}")
        ]
    # Channels and unsent messages are no history.
    reads = [line for line in plans if "executions_" in line and "delivery" not in line and "channel" not in line]
    assert len(reads) == 10
    assert [line for line in reads if line.startswith("SCAN") or line.endswith("(workspace_id=?)")] == []


def test_every_line_of_a_json_log_is_json(tmp_path):
    with Server(tmp_path, SAYSO_LOG_FORMAT="json") as server:
        pass
    [greeting] = map(json.loads, server.log.read_text().splitlines())
    assert (greeting["level"], greeting["process"]) == ("info", server.process.pid)
    assert "/set-password#" in greeting["message"]


def test_a_traceback_stays_on_its_line():
    cause = (ValueError, ValueError("the cause"), None)
    record = logging.makeLogRecord({"msg": "Two\n%s", "args": ("lines \udc80",), "exc_info": cause})
    [line] = JsonFormatter().format(record).encode().splitlines()
    assert json.loads(line)["message"] == "Two\nlines \udc80"
    assert json.loads(line)["exception"] == "ValueError: the cause"
