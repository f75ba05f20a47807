"""`for_each` over a short list and one ten times as long. Each item runs /bin/true, itself or in a child flow."""

from tests.benchmarks.engine import step
from tests.benchmarks.timing import fresh_server, median_of, report, seconds_of
from tests.support.client import ENDED, body_of
from tests.support.flow_builders import call, script


def run_to_end(client, flow):
    execution, state = client.start(flow), None
    while state not in ENDED:
        state = body_of(client.get(execution.path, params={"wait": 60}))["status"]["state"]
    assert state == "Succeeded"


def seconds_for(length, runs, in_children):
    with fresh_server(SAYSO_SANDBOX="off") as server:
        client = server.client()
        child = client.save_flow(step("a"), inputs=[{"name": "n"}])
        each = call("each", child, inputs={"n": "${{ item }}"}) if in_children else step("each")
        listing = script("list", f'echo "[$(seq -s, {length})]" > list')
        flow = client.save_flow(listing, each | {"needs": ["list"], "for_each": {"file": "list"}})
        return median_of(lambda: seconds_of(lambda: run_to_end(client, flow)), runs)


def run(short=1000, runs=1):
    for in_children, what in ((False, "programs"), (True, "child flows")):
        few, many = seconds_for(short, runs, in_children), seconds_for(10 * short, runs, in_children)
        report(f"for_each over {short:,} {what}", f"{few:.2f} s")
        report(f"for_each over {10 * short:,} {what}", f"{many:.2f} s ({many / few:.1f}x)")
