"""One server with workers, on PostgreSQL and Redis, with the sandbox off."""

from contextlib import contextmanager

from tests.benchmarks.engine import chain, run_all
from tests.benchmarks.timing import CHAIN, disk_folder, median_of, report, seconds_of
from tests.support.cluster import Cluster
from tests.support.services import Services

SLOTS, SLEEP_SECONDS, EXECUTIONS, STEPS = 4, 1, 4, 32


@contextmanager
def client_of(services, workers):
    settings = {"SAYSO_SANDBOX": "off", "SAYSO_SLOTS": str(SLOTS)}
    with disk_folder() as folder, Cluster(services, folder, workers=workers, **settings) as server:
        yield server.client()


def chain_seconds(client):
    """Workers take turns, and each one's first run is slow, as it loads code and compiles the flow."""
    flow = client.save_flow(*chain(CHAIN))
    return median_of(lambda: seconds_of(lambda: run_all(client, flow, 1)), runs=21)


def steps_a_second(client):
    template = {"command": ["/bin/sleep", str(SLEEP_SECONDS)]}
    flow = client.save_flow(*({"id": f"s{n}", "kind": "run", "template": template} for n in range(STEPS)))
    return EXECUTIONS * STEPS / seconds_of(lambda: run_all(client, flow, EXECUTIONS))


def run():
    rates = {}
    with Services() as services:
        for workers in (1, 4):
            with client_of(services, workers) as client:
                # The chain also warms the workers up.
                report(f"chain of {CHAIN}, workers: {workers}", f"{chain_seconds(client):.3f} s")
                rates[workers] = steps_a_second(client)
                label = f"steps that sleep {SLEEP_SECONDS} s, {SLOTS} slots each, workers: {workers}"
                report(label, f"{rates[workers]:.1f} a second")
    report("four workers against one", f"{rates[4] / rates[1]:.2f}x")
