"""A backup is restored into PostgreSQL, and made from it."""

import json
import sqlite3
import tarfile
from contextlib import closing
from subprocess import PIPE, Popen

from tests.console.operations.backup.test_refusals import altered, without_workspaces
from tests.console.operations.backup.test_restoring import finish_the_work
from tests.support.client import Client
from tests.support.cluster import Cluster
from tests.support.server import SAYSO, Server, clean_environment, refused, sayso


def tables_in(archive):
    tables = {}
    with tarfile.open(archive) as tar:
        for line in map(json.loads, tar.extractfile("rows.jsonl")):
            if isinstance(line, dict):
                rows = tables[line["table"]] = []
            else:
                rows.append(line)
    return tables


def test_a_move_to_a_cluster_and_back_keeps_every_row_and_gives_no_id_out_twice(original, services, tmp_path):
    cluster = Cluster(services, tmp_path)
    cluster.admin("restore", original.archive)
    cluster.admin("backup", moved := tmp_path / "moved.tar.gz")
    before, after = tables_in(original.archive), tables_in(moved)
    changed = {table for table in before | after if before[table] != after[table]}
    assert changed == {"executions_attempt", "workspaces_auditentry", "workspaces_audithead"}
    assert after["workspaces_auditentry"][:-1] == before["workspaces_auditentry"]
    pairs = zip(before["executions_attempt"], after["executions_attempt"], strict=True)
    assert sum(old != new for rows in pairs for old, new in zip(*rows, strict=True)) == 1, "Only the lease's token."

    back = Server(tmp_path / "back")
    with cluster:
        admin = Client(cluster.url, "admin", original.admin.token)
        newest = admin.start(original.waiting.read()["spec"]["flow"])
        newest.approval()
        finish_the_work(cluster, original)
        with Popen([SAYSO, "admin", "backup", "-"], env=clean_environment(**cluster.env), stdout=PIPE) as backup:
            restore = Popen([SAYSO, "admin", "restore", "-"], env=clean_environment(**back.env), stdin=backup.stdout)
        assert (backup.wait(), restore.wait()) == (0, 0)
    back.run("audit", "verify", "--head", original.head)
    with closing(sqlite3.connect(back.data / "sayso.sqlite3")) as database:
        # The third was deleted before the move.
        assert database.execute("SELECT id FROM executions_execution ORDER BY id").fetchall() == [(1,), (2,), (4,)]

    again = sayso("admin", "restore", moved, env=cluster.env | {"SAYSO_DATA_DIR": str(tmp_path / "again")})
    assert (again.returncode, "already holds data" in again.stderr, (tmp_path / "again").exists()) == (2, True, False)


def test_a_refused_restore_leaves_postgresql_empty(original, services, tmp_path):
    (archive := tmp_path / "backup").write_bytes(altered(original, change=without_workspaces))
    env = services.fresh_env()
    assert "not sound" in refused("admin", "restore", archive, SAYSO_DATA_DIR=tmp_path / "data", **env)
    with services.postgres.connect(env["SAYSO_DATABASE_URL"].rpartition("/")[2]) as connection:
        assert connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall() == []
    assert list(tmp_path.iterdir()) == [archive]
