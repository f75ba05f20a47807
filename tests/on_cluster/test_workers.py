"""A worker that is stopped, missing or cut off."""

import signal
import time

from executions.coordinator.queue import AGAIN, FIRST
from tests.faults.test_draining import check_any_thread_can_take_the_signal, check_draining
from tests.on_cluster.test_sharing import UNTIL_STOPPED
from tests.support.client import body_of, until
from tests.support.cluster import Cluster
from tests.support.flow_builders import http, script
from tests.support.http_service import http_service
from tests.support.services import Services


def test_a_worker_drains(services, tmp_path):
    with Cluster(services, tmp_path, SAYSO_DRAIN_SECONDS="600") as cluster:
        check_draining(cluster, cluster.workers[0])


def test_a_worker_stops_whichever_thread_takes_the_signal(services, tmp_path):
    with Cluster(services, tmp_path) as cluster:
        check_any_thread_can_take_the_signal(cluster.workers[0])


def test_a_worker_sends_requests_and_passes_their_large_json_on(services, tmp_path):
    with (
        http_service() as service,
        Cluster(services, tmp_path, SAYSO_LOCAL_PORTS=str(service.server_port)) as cluster,
    ):
        service.replies = [(200, {"ids": [7], "more": "x" * 5000}), (503, {}), (200, {"paid": True})]
        admin = cluster.client()
        body_of(admin.put("/secrets/KEY", json={"value": "key-of-the-shop"}))
        fields = {"needs": ["call"], "for_each": "${{ steps.call.json.ids }}", "headers": {"Key": "${{ secrets.KEY }}"}}
        pay = http(service.url + "/${{ item }}", "pay", **fields)
        execution = admin.launch(http(service.url), pay, outputs={"paid": "${{ steps.pay.json[0].json.paid }}"})
        assert execution.ended()["outputs"] == {"paid": "true"}
    _, refused, repeated = service.requests
    assert (repeated.path, repeated.headers["Key"]) == ("/7", "key-of-the-shop")
    assert repeated.headers["Idempotency-Key"] == refused.headers["Idempotency-Key"]


def sweeps_seen_by(redis):
    """While attempts go unanswered, each sweep asks once for the length of a list."""
    return redis.info("commandstats")["cmdstat_llen"]["calls"]


def test_a_backlog_does_not_multiply_in_redis_and_outlasts_its_loss(services, tmp_path):
    with Cluster(services, tmp_path) as cluster, services.redis.connect(cluster.redis_database) as redis:
        cluster.workers[0].stop()
        execution = cluster.client().launch(script("a"), script("b"))
        until(lambda: redis.llen(AGAIN) == 2, "the sweeper")
        enough = sweeps_seen_by(redis) + 3
        until(lambda: sweeps_seen_by(redis) >= enough, "two more whole sweeps")
        assert (redis.llen(FIRST), redis.llen(AGAIN)) == (2, 2)

        redis.flushdb()
        cluster.workers[0].start()
        assert execution.outcome() == "Succeeded"


def test_nodes_find_each_other_again_after_redis_restarts(tmp_path):
    with Services() as services, Cluster(services, tmp_path, SAYSO_LEASE_SECONDS="3600", SAYSO_SLOTS="1") as cluster:
        admin = cluster.client()
        execution = admin.launch(script("spin", UNTIL_STOPPED))
        until(lambda: execution.log("spin"))

        services.redis.stop(signal.SIGKILL)
        meanwhile = admin.launch(script("a"))
        services.redis.start()
        with services.redis.connect() as redis:
            until(lambda: redis.pubsub_channels("*changes"), "the server to listen for nudges")
            until(redis.pubsub_numpat, "the worker to listen for stops")
        body_of(execution.post("cancel"))

        assert meanwhile.outcome() == "Succeeded"
        assert execution.file("stopped") is not None


def test_a_worker_that_cannot_renew_a_lease_kills_its_program(tmp_path):
    beating = 'trap "" TERM; [ "$SAYSO_ATTEMPT" != 1 ] || while :; do echo >> beats; sleep 0.02; done'
    with Services() as services, Cluster(services, tmp_path, SAYSO_LEASE_SECONDS="5") as cluster:
        execution = cluster.client().launch(script("a", beating, {"grace_seconds": 600}, retry={"max": 1}))
        [beats] = until(lambda: list(cluster.data.glob("workspaces/*/executions/*/flow/beats")))

        services.postgres.stop(signal.SIGQUIT)
        until(lambda: time.time() - beats.stat().st_mtime > 2, "the program to end")
        services.postgres.start()

        lost, retried = execution.ended()["steps"]["a"]["attempts"]
        assert lost["reason"].startswith("Lost")
        assert retried["state"] == "Succeeded"
