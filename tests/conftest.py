import gc
import json
import signal
import tempfile
from functools import partial

import hypothesis
import pytest
from django import conf

from flows.base import fault_points
from flows.compiled import plan_of, reading_of
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.support import forked
from tests.support.asking import Inbox
from tests.support.cluster import Cluster
from tests.support.containers import podman  # noqa: F401
from tests.support.model_server import model_server
from tests.support.server import Server, unique
from tests.support.services import Services
from tests.support.team import Team

# A property test tries the same examples each time, and is never timed.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")


forked.is_enabled = True
# A shell's background job ignores these, and so would every process that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def pytest_collection_finish():
    # The collector would search every imported module again and again.
    gc.freeze()


@pytest.fixture(scope="session")
def services():
    with Services() as running:
        yield running


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, tmp_path_factory, django_db_modify_db_settings_parallel_suffix):
    database = conf.settings.DATABASES["default"]
    if conf.settings.CLUSTER:
        database["OPTIONS"]["port"] = request.getfixturevalue("services").postgres.port
    else:
        # Django's default is in memory, where one thread's read fails at once while another thread writes.
        database["TEST"]["NAME"] = str(tmp_path_factory.mktemp("database") / "sayso.sqlite3")


@pytest.fixture(scope="session")
def server(request):
    """Under `make test-cluster`, it has a worker beside it."""
    start = partial(Cluster, request.getfixturevalue("services")) if conf.settings.CLUSTER else Server
    # Not under /tmp, which a sandbox replaces: the data folder must be hidden on its own account.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        shared = start(folder, SAYSO_SLOTS="4")
        shared.prelude = forked.hash_cheaply
        with shared:
            yield shared


@pytest.fixture(scope="session")
def admin(server):
    return server.client("admin")


@pytest.fixture(scope="session")
def editor(server):
    return server.client(server.add_user("editor"))


@pytest.fixture(scope="session")
def viewer(server):
    return server.client(server.add_user("viewer"))


@pytest.fixture(scope="session")
def outsider(server):
    """The admin of another workspace."""
    workspace = unique("other")
    return server.client(server.add_user("admin", workspace), workspace)


@pytest.fixture
def at(monkeypatch):
    """`at(name, action)` has the action run each time that this process reaches the named fault point."""
    return partial(monkeypatch.setitem, fault_points.hooks)


@pytest.fixture
def team(server):
    with Team(server) as team:
        yield team


@pytest.fixture
def inbox(team):
    return Inbox(team)


@pytest.fixture
def model():
    with model_server() as running:
        yield running


@pytest.fixture
def db(db, settings, tmp_path):
    """With a data folder, whose disk every write looks at."""
    settings.DATA_DIR = tmp_path


@pytest.fixture
def member(db):
    """An admin, for tests that call actions in this process. Nothing runs in the background there."""
    # A test can stop the clock, from which versions take their ids.
    reading_of.cache_clear()
    plan_of.cache_clear()
    return add_user("owner", "default", Role.ADMIN)


@pytest.fixture
def send(client, member):
    """Calls the API in this process, as `member` or as `by`. Returns the body, or an error's detail."""
    signed_in = []

    def send(method, path, body=None, *, by=member, status=None):
        if signed_in != [by]:
            signed_in[:] = [by]
            client.force_login(by.user)
        response = client.generic(
            method, f"/api/v1/workspaces/default{path}", json.dumps(body or {}), "application/json"
        )
        assert response.status_code == status if status else response.status_code < 300, (path, response.content)
        return response.json()["detail"] if status else response.content and response.json()

    return send
