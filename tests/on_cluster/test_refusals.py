"""A node does not start on services that steps could take over, nor on the wrong data folder."""

import pytest

from tests.support.server import free_port, refused, sayso
from tests.support.services import PASSWORD, Postgres, Redis


@pytest.fixture
def env(services, tmp_path):
    return services.fresh_env() | {"SAYSO_DATA_DIR": str(tmp_path / "data")}


def refusal(env, *command):
    message = refused(*command or ["worker"], **env)
    assert PASSWORD not in message
    return " ".join(message.split())


def set_up(env):
    assert sayso("admin", "add-user", "reviewer", "--role", "viewer", env=env).returncode == 0


def test_postgresql_must_ask_for_a_password(env):
    with Postgres("trust") as trusting:
        assert "lets 'sayso' in with no password" in refusal(env | {"SAYSO_DATABASE_URL": trusting.url()})


def test_redis_must_ask_for_a_password(env):
    with Redis(password="") as trusting:
        url = f"redis://:{PASSWORD}@127.0.0.1:{trusting.port}"
        assert "requirepass" in refusal(env | {"SAYSO_REDIS_URL": url}, "serve", "--port", free_port())


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("SAYSO_REDIS_URL", lambda url: "", "needs both"),
        ("SAYSO_REDIS_URL", lambda url: url.replace("@", "x@"), "Cannot connect to SAYSO_REDIS_URL"),
        ("SAYSO_REDIS_URL", lambda url: url.replace("@", "/x@"), "Percent-encode"),
        ("SAYSO_DATABASE_URL", lambda url: url.replace("@", "x@"), "password authentication failed"),
        ("SAYSO_DATABASE_URL", lambda url: url.replace("@", "%zz@"), "Percent-encode"),
        ("SAYSO_DATABASE_URL", lambda url: url.replace("@", "/x@"), "Percent-encode"),
        ("SAYSO_DATABASE_URL", lambda url: url.replace("sayso:", "sayso:x@"), "Percent-encode"),
        ("SAYSO_DATABASE_URL", lambda url: url.replace("postgresql", "mysql"), "must be like postgresql://"),
        ("SAYSO_DATABASE_URL", lambda url: url.rpartition("/")[0], "name of a database"),
    ],
)
def test_a_wrong_address_is_explained_without_its_password(env, name, spoil, message):
    assert message in refusal(env | {name: spoil(env[name])})


def test_a_folder_and_a_database_belong_together(services, env, tmp_path):
    embedded = {"SAYSO_DATA_DIR": str(tmp_path / "embedded")}
    set_up(env)
    set_up(embedded)

    assert "must share SAYSO_DATA_DIR" in refusal(env | {"SAYSO_DATA_DIR": str(tmp_path / "other")})
    assert "belongs to a single server" in refusal(env | embedded)
    assert "is a cluster's" in refusal({"SAYSO_DATA_DIR": env["SAYSO_DATA_DIR"]}, "serve")
    assert "belongs to a cluster" in refusal(embedded)
    (tmp_path / "data/workspaces/1").mkdir()
    assert "The database is empty" in refusal(env | services.fresh_env())


def test_another_clusters_folder_is_neither_used_nor_backed_up(services, env, tmp_path):
    other = services.fresh_env() | {"SAYSO_DATA_DIR": str(tmp_path / "other")}
    set_up(env)
    set_up(other)
    mixed = env | {"SAYSO_DATA_DIR": other["SAYSO_DATA_DIR"]}

    assert "another cluster's data folder" in refusal(mixed, "admin", "token", "reviewer")
    assert "another cluster's data folder" in refusal(mixed, "admin", "backup", tmp_path / "mixed.tar.gz")
    assert sayso("admin", "token", "reviewer", env=other).returncode == 0


def test_a_local_run_leaves_the_cluster_alone(services, env, tmp_path):
    (tmp_path / "flow.yaml").write_text("metadata: {name: a}\nspec: {steps: [{id: a, kind: sleep, seconds: 1}]}")

    assert sayso("run", tmp_path / "flow.yaml", env=env).returncode == 0
    with services.postgres.connect(env["SAYSO_DATABASE_URL"].rpartition("/")[2]) as database:
        assert database.execute("SELECT to_regclass('django_migrations')").fetchone() == (None,)
