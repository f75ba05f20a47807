"""One server with workers, on PostgreSQL and Redis, with the sandbox off."""

from contextlib import contextmanager

from tests.benchmarks.engine import chaining, run_all
from tests.benchmarks.timing import CHAIN, disk_folder, report, seconds_in_turn, seconds_of
from tests.support.cluster import Cluster
from tests.support.services import Services

SLOTS, SLEEP_SECONDS, EXECUTIONS, STEPS = 4, 1, 4, 32
RUNS = 41


@contextmanager
def cluster_of(services, workers):
    settings = {"SAYSO_SANDBOX": "off", "SAYSO_SLOTS": str(SLOTS)}
    with disk_folder() as folder, Cluster(services, folder, workers=workers, **settings) as server:
        yield server


def steps_a_second(client):
    template = {"command": ["/bin/sleep", str(SLEEP_SECONDS)]}
    flow = client.save_flow(*({"id": f"s{n}", "kind": "run", "template": template} for n in range(STEPS)))
    return EXECUTIONS * STEPS / seconds_of(lambda: run_all(client, flow, EXECUTIONS))


def run():
    with Services() as services, cluster_of(services, 1) as one, cluster_of(services, 4) as four:
        chains = chaining(one), chaining(four)
        # Workers take turns, and each one's first few runs are slower.
        for stage in ("first", "next"):
            seconds = " | ".join(f"{each:.3f} s" for each in seconds_in_turn(*chains, runs=RUNS))
            report(f"chain of {CHAIN}, {stage} {RUNS} runs, workers: 1 | 4", seconds)
        rates = [steps_a_second(server.client()) for server in (one, four)]
    label = f"steps that sleep {SLEEP_SECONDS} s, {SLOTS} slots, workers: 1 | 4"
    report(label, " | ".join(f"{rate:.1f} a second" for rate in rates))
    report("four workers against one", f"{rates[1] / rates[0]:.2f}x")
