"""A request does not wait for a database that is away."""

import httpx

from tests.client import until
from tests.cluster import Cluster
from tests.services import Services


def test_requests_are_refused_while_it_is_away_and_answered_once_it_is_back(tmp_path):
    with Services() as services, Cluster(services, tmp_path, workers=0) as server:
        admin = server.client()
        services.postgres.stop()
        # Half of the time for which a request waits while all connections are in use.
        assert httpx.get(f"{server.url}/healthz", trust_env=False, timeout=10).status_code == 503
        assert admin.get("/flows", timeout=10).status_code == 503
        services.postgres.start()
        until(lambda: admin.get("/flows").status_code == 200, "the database to be used again")
