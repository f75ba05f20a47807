"""The inbox of an organisation: 10,000 open requests, 1,000 people and 100 groups."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg

from tests.benchmarks.listings import OWN, getting, multiply
from tests.benchmarks.timing import disk_folder, fresh_server, report, seconds_in_turn
from tests.support.client import body_of
from tests.support.cluster import Cluster
from tests.support.flow_builders import approval
from tests.support.services import Services

REQUESTS, PEOPLE, GROUPS = 10_000, 1000, 100
# Each request goes to one group and one person, and excludes another.
GROUP, PERSON = f"'group:g' || (copy % {GROUPS})", f"'user:p' || (copy % {PEOPLE})"
AUTHOR = f"'user:p' || (copy * 7 % {PEOPLE})"


def as_json(*texts):
    """SQL for a list of these texts, which both databases take."""
    return """'["' || """ + """ || '", "' || """.join(texts) + """ || '"]'"""


def fill(server, admin):
    admin.launch(approval(approvers=["user:p0"]), name="ask").approval()
    url = server.env.get("SAYSO_DATABASE_URL")
    own = OWN | {"created_at": "to_timestamp(copy)"} if url else OWN
    with closing(psycopg.connect(url) if url else sqlite3.connect(server.data / "sayso.sqlite3")) as database, database:
        multiply(database, "user", "id = 1", PEOPLE, 1000, app="workspaces", username="'p' || (copy - 1000)")
        multiply(database, "member", "id = 1", PEOPLE, 1000, app="workspaces", user_id="copy", role="'viewer'")
        multiply(database, "execution", "id = 1", REQUESTS, 10, **own)
        multiply(database, "attempt", "id = 1", REQUESTS, 10, execution_id="copy")
        terms = {"approvers": as_json(GROUP, PERSON), "excluded": as_json(AUTHOR)}
        multiply(database, "approval", "id = 1", REQUESTS, 10, attempt_id="copy", **own, **terms)
        multiply(database, "inboxentry", "id = 1", REQUESTS, 10, approval_id="copy", approver=GROUP)
        second = {"approval_id": f"copy - {REQUESTS}", "approver": PERSON}
        multiply(database, "inboxentry", "id = 1", REQUESTS, 10 + REQUESTS, **second)
    for group in range(GROUPS):
        # Everyone is in five groups, and the admin is in all.
        members = [f"p{n}" for n in range(PEOPLE) if (n - group) % 20 == 0]
        body_of(admin.put(f"/groups/g{group}", json={"members": [*members, admin.name]}))
    until = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    body_of(admin.put("/members/p3/delegate", json={"to": "p2", "until": until}))
    if url:
        # As autovacuum would have, had the rows come over time.
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("VACUUM ANALYZE")


def measure(server, database):
    admin = server.client()
    fill(server, admin)
    readers = {"in 5 groups": server.client("p1"), "who also covers": server.client("p2"), "in all groups": admin}
    for label, reader in readers.items():
        requests = getting(reader, "/inbox", {}), getting(reader, "/approvals", {"mine": True})
        assert requests[0]()["waiting"] == 100
        count, page = seconds_in_turn(*requests, runs=41)
        report(f"{database}, someone {label}", f"count {count * 1000:.0f} ms, first page {page * 1000:.0f} ms")


def run():
    with fresh_server() as server:
        measure(server, "SQLite")
    with Services() as services, disk_folder() as folder, Cluster(services, folder, workers=0) as server:
        measure(server, "PostgreSQL")
