"""A request waits its turn at a database that is busy, and does not wait for one that is away."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
from django.db import ConnectionHandler

from console import cluster_settings, environment
from tests.support.client import until
from tests.support.cluster import Cluster
from tests.support.services import Services


def test_requests_are_refused_while_it_is_away_and_answered_once_it_is_back(tmp_path):
    with Services() as services, Cluster(services, tmp_path, workers=0) as server:
        admin = server.client()
        services.postgres.stop()
        # Half of the time for which a request waits while all connections are in use.
        assert httpx.get(f"{server.url}/healthz", trust_env=False, timeout=10).status_code == 503
        assert admin.get("/flows", timeout=10).status_code == 503
        services.postgres.start()
        until(lambda: admin.get("/flows").status_code == 200, "the database to be used again")


def test_threads_keep_their_places_while_all_connections_are_in_use(services, django_db_blocker):
    database = cluster_settings.database(environment.Cluster(services.postgres.url(), redis_url=""))
    database["OPTIONS"]["pool"] |= {"max_size": 1, "timeout": 0.25}
    connections, served = ConnectionHandler({"default": {}, "busy": database}), []

    def take_turn(number, arrived):
        connection = connections["busy"]
        arrived.set()
        connection.ensure_connection()
        served.append(number)
        connection.close()

    with django_db_blocker.unblock(), ThreadPoolExecutor(4) as threads:
        connections["busy"].ensure_connection()
        for number in range(4):
            threads.submit(take_turn, number, arrived := threading.Event())
            arrived.wait()
            time.sleep(0.15)
        connections["busy"].close()
    connections["busy"].close_pool()
    assert served == [0, 1, 2, 3]
