"""The inbox of an organisation: 10,000 open requests, 1,000 people and 100 groups."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.benchmarks.listings import OWN, getting, multiply
from tests.benchmarks.timing import fresh_server, report, seconds_in_turn
from tests.support.client import body_of
from tests.support.flow_builders import approval

REQUESTS, PEOPLE, GROUPS = 10_000, 1000, 100
# Each request goes to one group and one person, and excludes another.
GROUP, PERSON = f"'group:g' || (copy % {GROUPS})", f"'user:p' || (copy % {PEOPLE})"
AUTHOR = f"'user:p' || (copy * 7 % {PEOPLE})"


def fill(server, admin):
    admin.launch(approval(approvers=["user:p0"]), name="ask").approval()
    with closing(sqlite3.connect(server.data / "sayso.sqlite3")) as database, database:
        multiply(database, "user", "id = 1", PEOPLE, 1000, app="workspaces", username="'p' || (copy - 1000)")
        multiply(database, "member", "id = 1", PEOPLE, 1000, app="workspaces", user_id="copy", role="'viewer'")
        multiply(database, "execution", "id = 1", REQUESTS, 10, **OWN)
        multiply(database, "attempt", "id = 1", REQUESTS, 10, execution_id="copy")
        terms = {"approvers": f"json_array({GROUP}, {PERSON})", "excluded": f"json_array({AUTHOR})"}
        multiply(database, "approval", "id = 1", REQUESTS, 10, attempt_id="copy", **OWN, **terms)
        multiply(database, "inboxentry", "id = 1", REQUESTS, 10, approval_id="copy", approver=GROUP)
        second = {"approval_id": f"copy - {REQUESTS}", "approver": PERSON}
        multiply(database, "inboxentry", "id = 1", REQUESTS, 10 + REQUESTS, **second)
    for group in range(GROUPS):
        # Everyone is in five groups, and the admin is in all.
        members = [f"p{n}" for n in range(PEOPLE) if (n - group) % 20 == 0]
        body_of(admin.put(f"/groups/g{group}", json={"members": [*members, admin.name]}))
    until = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    body_of(admin.put("/members/p3/delegate", json={"to": "p2", "until": until}))


def run():
    with fresh_server() as server:
        admin = server.client()
        fill(server, admin)
        readers = {"in 5 groups": server.client("p1"), "who also covers": server.client("p2"), "in all groups": admin}
        for label, reader in readers.items():
            requests = getting(reader, "/inbox", {}), getting(reader, "/approvals", {"mine": True})
            assert requests[0]()["waiting"] == 100
            count, page = seconds_in_turn(*requests, runs=41)
            report(f"someone {label}", f"count {count * 1000:.0f} ms, first page {page * 1000:.0f} ms")
