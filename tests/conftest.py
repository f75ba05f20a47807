import tempfile

import pytest

from flows.compiled import reading_of
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.containers import podman  # noqa: F401
from tests.model_server import model_server
from tests.server import Server, unique


@pytest.fixture(scope="session")
def server():
    # Not under /tmp, which a sandbox replaces: the data folder must be hidden on its own account.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, Server(folder, SAYSO_SLOTS="4") as running:
        yield running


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
def model():
    with model_server() as running:
        yield running


@pytest.fixture
def member(db, settings, tmp_path):
    """An admin, for tests that call actions in this process. Nothing runs in the background there."""
    settings.DATA_DIR = tmp_path
    # Row ids start again in each test.
    reading_of.cache_clear()
    return add_user("owner", "default", Role.ADMIN)
