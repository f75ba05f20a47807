"""What environments, typed inputs and a unique key add to an execution, and how soon an event by key is taken."""

import statistics
from functools import partial
from itertools import count

from tests.benchmarks.timing import fresh_server, report, seconds_in_turn, seconds_of
from tests.support.client import body_of
from tests.support.flow_builders import event, script

RUNS, WAITING = 25, 1000
ORDER = "${{ inputs.order }}"
TYPES = {"number": "1.5", "integer": "7", "boolean": "true", "date": "2027-01-31", "json": "[1]"}


def added(client, label, step=None, **spec):
    """Against the same flow without the feature, from the start to the end."""
    orders, inputs = count(), [{"name": "order"}, *spec.pop("inputs", ())]
    flows = (
        client.save_flow(script("a"), inputs=inputs[:1]),
        client.save_flow(step or script("a"), inputs=inputs, **spec),
    )

    def run_once(flow):
        assert client.start(flow, order=next(orders)).outcome() == "Succeeded"

    plain, own = seconds_in_turn(*(partial(run_once, flow) for flow in flows), runs=RUNS)
    report(label, f"{1000 * (own - plain):+.1f} ms, on {1000 * plain:.0f} ms")


def run():
    with fresh_server(SAYSO_SANDBOX="off") as server:
        client = server.client()
        values = {"vars": {f"V{n}": "value" for n in range(20)}, "secrets": {"KEY": "a-long-value"}}
        body_of(client.put("/environments/production", json=values))
        env = {"env": {"KEY": "${{ secrets.KEY }}", "V": "${{ vars.V1 }}"}}
        added(client, "an environment of 20 variables and a secret", script("a", "true", env, environment="production"))
        typed = [{"name": f"{type}{n}", "type": type, "default": TYPES[type]} for type in TYPES for n in range(4)]
        added(client, "20 typed inputs", inputs=typed)
        added(client, "a unique key", unique_key=ORDER)

        flow = client.save_flow(event(name="paid", key=ORDER), inputs=[{"name": "order"}])

        def send(order):
            assert body_of(client.post("/events/paid", params={"key": order}))["taken_by"]

        for waiting in (RUNS, WAITING):
            orders = [f"{waiting}-{n}" for n in range(waiting)]
            for order in orders:
                client.start(flow, order=order)
            seconds = statistics.median(seconds_of(partial(send, order)) for order in orders[-RUNS:])
            report(f"an event by key, among {waiting:,} waits", f"{1000 * seconds:.1f} ms")
