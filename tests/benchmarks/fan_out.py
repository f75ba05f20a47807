"""`for_each` over a short list and one ten times as long. Each child runs /bin/true."""

import json

from tests.benchmarks.engine import step
from tests.benchmarks.timing import fresh_server, median_of, report, seconds_of
from tests.support.client import ENDED, body_of
from tests.support.flow_builders import call


def run_to_end(client, flow):
    execution, state = client.start(flow), None
    while state not in ENDED:
        state = body_of(client.get(execution.path, params={"wait": 60}))["status"]["state"]
    assert state == "Succeeded"


def seconds_for(length, runs):
    with fresh_server(SAYSO_SANDBOX="off") as server:
        client = server.client()
        child = client.save_flow(step("a"), inputs=[{"name": "n"}])
        flow = client.save_flow(call("each", child, for_each=json.dumps([*range(length)]), inputs={"n": "${{ item }}"}))
        return median_of(lambda: seconds_of(lambda: run_to_end(client, flow)), runs)


def run(short=100, runs=3):
    few, many = seconds_for(short, runs), seconds_for(10 * short, runs)
    report(f"for_each over {short:,} items", f"{few:.2f} s")
    report(f"for_each over {10 * short:,} items", f"{many:.2f} s ({many / few:.1f}x)")
