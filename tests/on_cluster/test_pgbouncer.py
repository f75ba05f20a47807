"""A cluster whose PostgreSQL is behind PgBouncer."""

import pytest

from tests.support.client import body_of, until
from tests.support.cluster import Cluster
from tests.support.flow_builders import approval, script
from tests.support.server import refused
from tests.support.services import PASSWORD, PgBouncer


def through(bouncer, services):
    env = services.fresh_env()
    return env | {"SAYSO_DATABASE_URL": bouncer.url(env["SAYSO_DATABASE_URL"].rpartition("/")[2])}


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_it_starts_runs_streams_rows_and_backs_up(services, tmp_path, mode):
    with (
        PgBouncer(services.postgres, mode) as bouncer,
        Cluster(services, tmp_path, **through(bouncer, services)) as server,
    ):
        admin = server.client()
        flow = admin.save_flow(approval(), script("a", needs=["ask"]))
        execution = admin.start(flow)
        body_of(admin.decide(execution.approval()))
        assert execution.outcome() == "Succeeded"

        source = body_of(admin.get(f"/flows/{flow}"))["source"]
        assert body_of(admin.post(f"/flows/{flow}/backtest", json={"source": source}))["same"] == 1
        server.run("audit", "verify")
        server.admin("backup", tmp_path / "backup.tar.gz")
        with services.postgres.connect(server.env["SAYSO_DATABASE_URL"].rpartition("/")[2]) as database:
            here = "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            locks = f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND {here}"
            until(lambda: not database.execute(locks).fetchall(), "no session to keep a lock")


def test_its_refusal_is_passed_on_at_the_start(services, tmp_path):
    with PgBouncer(services.postgres, "transaction") as bouncer:
        env = through(bouncer, services)
        env["SAYSO_DATABASE_URL"] += "?options=-c%20geqo%3Doff"
        message = refused("worker", SAYSO_DATA_DIR=tmp_path / "data", **env)
    assert "unsupported startup parameter" in " ".join(message.split())


def test_and_later_in_the_log(services, tmp_path):
    with (
        PgBouncer(services.postgres, "transaction") as bouncer,
        Cluster(services, tmp_path, workers=0, **through(bouncer, services)) as server,
    ):
        admin = server.client()
        bouncer.stop()
        with (bouncer.folder / "pgbouncer.ini").open("a") as settings:
            settings.write("max_client_conn = 0\n")
        bouncer.launch()

        def is_explained():
            assert admin.get("/flows").status_code == 503
            return "no more connections allowed" in server.log.read_text()

        until(is_explained)
        assert PASSWORD not in server.log.read_text()
