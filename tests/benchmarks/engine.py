"""Flows of /bin/true steps through the HTTP API, beside the floor and other engines in the same run."""

import time
from datetime import datetime

from tests.benchmarks.floor import floor_seconds
from tests.benchmarks.peers import peer_seconds
from tests.benchmarks.timing import BURST, BURST_CHAIN, CHAIN, FAN, fresh_server, median_of, report, seconds_of
from tests.support.client import body_of
from tests.support.flow_builders import event

LABELS = {
    "chain": f"chain of {CHAIN}",
    "fan": f"1 → {FAN} → 1",
    "burst": f"{BURST} executions of {BURST_CHAIN} steps",
    "signal": "event to the end of the next step",
}


def step(id, *needs):
    return {"id": id, "kind": "run", "needs": list(needs), "template": {"command": "/bin/true"}}


def chain(length):
    return [step("s0"), *(step(f"s{n}", f"s{n - 1}") for n in range(1, length))]


def fan():
    middle = [step(f"m{n}", "first") for n in range(FAN)]
    return [step("first"), *middle, step("last", *(each["id"] for each in middle))]


def run_all(client, flow, count):
    for execution in [client.start(flow) for _ in range(count)]:
        assert execution.outcome() == "Succeeded"


def chaining(server, **template):
    client = server.client()
    flow = client.save_flow(*(step | {"template": step["template"] | template} for step in chain(CHAIN)))
    return lambda: run_all(client, flow, 1)


def signal_seconds(client, flow):
    execution = client.start(flow)
    time.sleep(0.2)
    sent = time.time()
    body_of(execution.post("events/go"))
    [attempt] = execution.ended()["steps"]["next"]["attempts"]
    return datetime.fromisoformat(attempt["finished_at"]).timestamp() - sent


def sayso_seconds(sandbox):
    with fresh_server(SAYSO_SANDBOX=sandbox) as server:
        client = server.client()

        def time_runs(steps, count=1):
            flow = client.save_flow(*steps)
            return median_of(lambda: seconds_of(lambda: run_all(client, flow, count)))

        waiting = client.save_flow(event(), step("next", "wait"))
        return {
            "chain": time_runs(chain(CHAIN)),
            "fan": time_runs(fan()),
            "burst": time_runs(chain(BURST_CHAIN), BURST),
            "signal": median_of(lambda: signal_seconds(client, waiting), runs=10),
        }


def run():
    engines = {"floor": floor_seconds(), "Sayso, sandbox off": sayso_seconds("off"), "Sayso": sayso_seconds("auto")}
    report("seconds", " | ".join(LABELS.values()))
    for engine, seconds in (engines | peer_seconds()).items():
        report(engine, " | ".join(f"{seconds[name]:.4f}".rjust(len(label)) for name, label in LABELS.items()))
