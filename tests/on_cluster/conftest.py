import pytest

from tests.console.operations.backup.conftest import original  # noqa: F401
from tests.support.client import Client
from tests.support.cluster import Cluster
from tests.support.team import Team


@pytest.fixture(scope="package")
def cluster(services, tmp_path_factory):
    """All its nodes start at once on an empty database. With so long a lease, only a message can stop a program."""
    settings = {"SAYSO_SLOTS": "1", "SAYSO_LEASE_SECONDS": "3600"}
    with Cluster(
        services, tmp_path_factory.mktemp("cluster"), "--examples", servers=2, workers=2, **settings
    ) as running:
        yield running


@pytest.fixture(scope="package")
def admins(cluster):
    """One admin, through each server."""
    first = cluster.client()
    return first, Client(cluster.others[0].url, first.name, first.token)


@pytest.fixture
def team(cluster):
    with Team(cluster) as team:
        yield team
