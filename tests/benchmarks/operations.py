"""Finding among a million executions, and acting on many, on SQLite and on PostgreSQL.

The rows are copies of two real executions and of their rows in the index, multiplied in SQL.
"""

import sqlite3
from contextlib import closing

from tests.benchmarks.listings import getting
from tests.benchmarks.timing import disk_folder, fresh_server, report, seconds_in_turn, seconds_of
from tests.support.client import body_of, until
from tests.support.cluster import Cluster
from tests.support.flow_builders import approval, flow_source, script
from tests.support.services import Services

EXECUTIONS, ACTED_ON, APPLIED = 1_000_000, 200, 100
QUERIES = {
    "no filter": {"children": False},
    "an input": {"input": "order=4321"},
    "a label that all have": {"label": "team=pay"},
    "a word that one has": {"q": "order 4321"},
    "a word that all have": {"q": "order"},
    "a word that none has": {"q": "absent"},
    "words of a reason": {"q": "charge failed"},
    "a failed step, in an early day": {"failed_step": "charge", "until": "2001-01-02T00:00:00Z"},
    "a trigger that none has": {"trigger": "webhook"},
    "starter, flow and state": {"started_by": "admin", "flow": "refund", "state": "Failed"},
    "a common word and a state that none has": {"q": "order", "state": "Cancelled"},
    "two common filters that never meet": {"failed_step": "charge", "state": "Succeeded"},
}
_TIME = {
    "sqlite": "datetime('2001-01-01', copy || ' seconds')",
    "postgresql": "timestamptz '2001-01-01 00:00Z' + copy * interval '1 second'",
}
_INDEXES = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE name LIKE 'executions_by_%'",
    "postgresql": "SELECT indexname, indexdef FROM pg_indexes WHERE indexname LIKE 'executions_by_%'",
}


def start_originals(client):
    step = script("charge", "[ ${{ inputs.order }} = good ]", retry={"max": 0})
    document = {"name": "refund", "labels": {"team": "pay"}}
    body_of(
        client.post("/flows", json={"metadata": document, "spec": {"inputs": [{"name": "order"}], "steps": [step]}})
    )
    for order in ("good", "bad"):
        client.start("refund", order=order).ended()


def multiply(database, vendor):
    """One in twenty is a copy of the failed one. Each has a name and an order of its own."""

    def copy(table, original, **changed):
        described = database.execute(f"SELECT * FROM executions_{table} LIMIT 0").description
        columns = [each[0] for each in described if each[0] != "id" or "id" in changed]
        values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
        source = f"copies CROSS JOIN originals_{table} WHERE {original} = CASE copy % 20 WHEN 0 THEN 2 ELSE 1 END"
        database.execute(f"CREATE TEMPORARY TABLE originals_{table} AS SELECT * FROM executions_{table}")
        names = ", ".join(f'"{name}"' for name in columns)
        database.execute(f"INSERT INTO executions_{table} ({names}) SELECT {values} FROM {source}")

    indexes = database.execute(_INDEXES[vendor]).fetchall()
    for name, _ in indexes:
        database.execute(f"DROP INDEX {name}")
    numbers = (
        f"WITH RECURSIVE ids(copy) AS (SELECT 1000 UNION ALL SELECT copy + 1 FROM ids WHERE copy < {EXECUTIONS + 999})"
    )
    database.execute(f"CREATE TEMPORARY TABLE copies AS {numbers} SELECT copy FROM ids")
    inputs = """'{"order": "' || copy || '"}'"""
    copy("execution", "id", id="copy", name="'refund-x' || copy", created_at=_TIME[vendor], inputs=inputs)
    suffixes = "SELECT substr(name, 8) FROM executions_execution WHERE id < 3"
    order = "CASE WHEN {0} IN ('good', 'bad') THEN '' || copy {1} ELSE {0} END"
    name, value = order.format("name", f"WHEN name IN ({suffixes}) THEN 'x' || copy"), order.format("value", "")
    copy("searchvalue", "execution_id", execution_id="copy", created_at=_TIME[vendor], name=name, value=value)
    for _, definition in indexes:
        database.execute(definition)


def act_on_many(client):
    flow = client.save_flow(approval())
    body_of(client.post(f"/flows/{flow}/pause"))
    for _ in range(ACTED_ON):
        client.start(flow)
    report(
        f"resuming a flow that holds {ACTED_ON}",
        f"{seconds_of(lambda: body_of(client.post(f'/flows/{flow}/resume'))):.1f} s",
    )
    proposed = body_of(client.post("/bulk-actions", json={"kind": "cancel", "filter": {"flow": flow}}))
    path = f"/bulk-actions/{proposed['id']}"
    body_of(client.post(f"{path}/confirm"))
    seconds = seconds_of(lambda: until(lambda: body_of(client.get(path))["done"] == ACTED_ON))
    report(f"cancelling {ACTED_ON} in bulk", f"{ACTED_ON / seconds:.0f} a second")
    documents = [{"kind": "Flow", "source": flow_source(script("a"))} for _ in range(APPLIED)]
    seconds = seconds_of(lambda: body_of(client.post("/apply", json={"documents": documents, "origin": "repo"})))
    report(f"applying {APPLIED} new flows", f"{seconds:.1f} s")


def measure(client):
    assert [each["glance"] for each in getting(client, "/flow-executions", {"q": "4321"})()["items"]] == [
        {"order": "4321"}
    ]
    for label, query in QUERIES.items():
        [seconds] = seconds_in_turn(getting(client, "/flow-executions", query), runs=11)
        report(f"by {label}", f"{seconds * 1000:.0f} ms")
    [seconds] = seconds_in_turn(getting(client, "/flows", {}), runs=11)
    report("flows, with how they stand", f"{seconds * 1000:.0f} ms")
    body = {"kind": "retry", "filter": {"until": "2001-01-03T00:00:00Z"}}
    report(
        "fixing 8,590 failures for a retry",
        f"{seconds_of(lambda: body_of(client.post('/bulk-actions', json=body))):.2f} s",
    )
    act_on_many(client)


def on_sqlite():
    with fresh_server() as server:
        start_originals(client := server.client())
        with closing(sqlite3.connect(server.data / "sayso.sqlite3")) as database:
            database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -300000")
            with database:
                multiply(database, "sqlite")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        measure(client)


def on_postgresql():
    with Services() as services, disk_folder() as folder, Cluster(services, folder) as server:
        start_originals(client := server.client())
        with services.postgres.connect(server.env["SAYSO_DATABASE_URL"].rpartition("/")[2]) as database:
            # No foreign key is checked.
            database.execute("SET session_replication_role = replica; SET maintenance_work_mem = '300MB'")
            multiply(database, "postgresql")
            database.execute(f"SELECT setval(pg_get_serial_sequence('executions_execution', 'id'), {2 * EXECUTIONS})")
            # PostgreSQL would otherwise do both for all those rows while it is being timed.
            database.execute("VACUUM ANALYZE")
            database.execute("CHECKPOINT")
        measure(client)


def run():
    for label, part in (("SQLite", on_sqlite), ("PostgreSQL", on_postgresql)):
        print(f" {label}", flush=True)
        part()
