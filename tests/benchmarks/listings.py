"""The inbox and the listings on a large database, and on one a tenth of its size.

The rows are copies of real ones, multiplied in SQL, since running them all would take an hour.
"""

import sqlite3
from contextlib import closing

from tests.benchmarks.timing import fresh_server, report, seconds_in_turn
from tests.support.client import body_of
from tests.support.flow_builders import approval, script

EXECUTIONS, OPEN_APPROVALS = 100_000, 10_000
OWN = {"name": "name || copy", "created_at": "datetime('2001-01-01', copy || ' seconds')"}
QUERIES = {
    "inbox count": ("/inbox", {}),
    "inbox": ("/approvals", {"mine": True}),
    "inbox, by a word that none holds": ("/approvals", {"mine": True, "q": "absent"}),
    "inbox, by a word that all hold": ("/approvals", {"mine": True, "q": "run"}),
    "inbox, by an input": ("/approvals", {"mine": True, "input": "order=4321"}),
    "open approvals": ("/approvals", {"state": "Pending"}),
    "decided approvals": ("/approvals", {"closed": True}),
    "executions": ("/flow-executions", {}),
    "executions by state": ("/flow-executions", {"state": "Waiting"}),
    "executions by flow and state": ("/flow-executions", {"flow": "ask", "state": "Failed"}),
    "executions by starter": ("/flow-executions", {"started_by": "admin"}),
    "executions by date": ("/flow-executions", {"until": "2001-01-01T01:00:00Z"}),
    "flows with recent results": ("/flows", {}),
}


def multiply(database, table, where, count, first_id, app="executions", **changed):
    """Adds `count` copies of one row. The SQL in `changed` may read `copy`, which is the new row's id."""
    columns = [each[0] for each in database.execute(f"SELECT * FROM {app}_{table} LIMIT 0").description]
    last_id = first_id + count - 1
    values = ", ".join(({"id": "copy"} | changed).get(name, f'"{name}"') for name in columns)
    database.execute(
        f"WITH RECURSIVE ids(copy) AS (SELECT {first_id} UNION ALL SELECT copy + 1 FROM ids WHERE copy < {last_id}) "
        f"INSERT INTO {app}_{table} SELECT {values} FROM ids, {app}_{table} WHERE {where}"
    )


def copy_waiting(database, count):
    """Of the first execution, which waits for an approval."""
    multiply(database, "execution", "id = 1", count, 10, **OWN)
    multiply(database, "attempt", "id = 1", count, 10, execution_id="copy")
    multiply(database, "approval", "id = 1", count, 10, attempt_id="copy", **OWN)
    multiply(database, "inboxentry", "id = 1", count, 10, approval_id="copy")
    multiply(database, "requesttext", "approval_id = 1", count, 10, approval_id="copy")
    # An execution has a row for each of its words too, so these start further on.
    own = {"execution_id": "copy - 990", "value": "copy - 990"}
    multiply(database, "searchvalue", "execution_id = 1 AND kind = 'input'", count, 1000, **own)


def fill(server, client, executions, approvals):
    client.launch(approval(), name="ask", inputs=[{"name": "order", "default": "1"}]).approval()
    client.launch(script("a"), name="work").ended()
    with closing(sqlite3.connect(server.data / "sayso.sqlite3")) as database, database:
        copy_waiting(database, approvals)
        multiply(database, "execution", "id = 2", executions - approvals, 10 + approvals, **OWN)


def getting(client, path, query):
    return lambda: body_of(client.get(path, params=query))


def run():
    with fresh_server() as small_server, fresh_server() as large_server:
        small, large = small_server.client(), large_server.client()
        fill(small_server, small, EXECUTIONS // 10, OPEN_APPROVALS // 10)
        fill(large_server, large, EXECUTIONS, OPEN_APPROVALS)
        for label, request in QUERIES.items():
            tenth, whole = seconds_in_turn(getting(small, *request), getting(large, *request), runs=41)
            report(label, f"{whole * 1000:.0f} ms, {whole / tenth:.2f}x its time at a tenth")
