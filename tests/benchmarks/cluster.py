"""One server with workers, on PostgreSQL and Redis, with the sandbox off."""

from contextlib import contextmanager
from functools import partial

from tests.benchmarks.engine import chain, run_all
from tests.benchmarks.timing import CHAIN, disk_folder, report, seconds_in_turn, seconds_of
from tests.support.cluster import Cluster
from tests.support.services import Services

SLOTS, SLEEP_SECONDS, EXECUTIONS, STEPS = 4, 1, 4, 32
RUNS = 41


@contextmanager
def client_of(services, workers):
    settings = {"SAYSO_SANDBOX": "off", "SAYSO_SLOTS": str(SLOTS)}
    with disk_folder() as folder, Cluster(services, folder, workers=workers, **settings) as server:
        yield server.client()


def steps_a_second(client):
    template = {"command": ["/bin/sleep", str(SLEEP_SECONDS)]}
    flow = client.save_flow(*({"id": f"s{n}", "kind": "run", "template": template} for n in range(STEPS)))
    return EXECUTIONS * STEPS / seconds_of(lambda: run_all(client, flow, EXECUTIONS))


def run():
    with Services() as services, client_of(services, 1) as one, client_of(services, 4) as four:
        chains = [partial(run_all, client, client.save_flow(*chain(CHAIN)), 1) for client in (one, four)]
        # Workers take turns, and each one's first few runs are slower.
        for stage in ("first", "next"):
            seconds = " | ".join(f"{each:.3f} s" for each in seconds_in_turn(*chains, runs=RUNS))
            report(f"chain of {CHAIN}, {stage} {RUNS} runs, workers: 1 | 4", seconds)
        rates = [steps_a_second(client) for client in (one, four)]
    label = f"steps that sleep {SLEEP_SECONDS} s, {SLOTS} slots, workers: 1 | 4"
    report(label, " | ".join(f"{rate:.1f} a second" for rate in rates))
    report("four workers against one", f"{rates[1] / rates[0]:.2f}x")
