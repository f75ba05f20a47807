"""How long one workspace's step takes to start while another workspace keeps every slot that it can busy."""

import json
import statistics
import time
from datetime import datetime

from tests.benchmarks.engine import step
from tests.benchmarks.timing import disk_folder, fresh_server, report
from tests.support.cluster import Cluster
from tests.support.flow_builders import call, script
from tests.support.services import Services

SLEEPERS, ITEMS, PROBES = 16, 300, 15


def start_seconds(client, flow):
    """From just before the request to the claim of the step."""
    time.sleep(0.05)
    sent = time.time()
    [attempt] = client.start(flow).ended()["steps"]["a"]["attempts"]
    return datetime.fromisoformat(attempt["started_at"]).timestamp() - sent


def measure(label, server):
    hog, other = server.client(), server.client(server.add_user("editor", "other"), "other")
    flow, child = other.save_flow(step("a")), hog.save_flow(step("a"))
    loads = {
        f"{SLEEPERS} sleeping steps": [script(f"s{n}", "sleep 60") for n in range(SLEEPERS)],
        f"a fan-out of {ITEMS}": [call("each", child, for_each=json.dumps([*range(ITEMS)]), max_parallel=ITEMS)],
    }
    idle = statistics.median([start_seconds(other, flow) for _ in range(PROBES + 3)][3:])
    report(f"{label}: idle", f"{1000 * idle:.0f} ms")
    for name, steps in loads.items():
        load, times = hog.launch(*steps), []
        time.sleep(0.5)
        while len(times) < PROBES and load.read()["status"]["state"] == "Running":
            times.append(start_seconds(other, flow))
        load.post("cancel")
        median, worst = statistics.median(times), max(times)
        report(
            f"{label}: beside {name}", f"{1000 * median:.0f} ms ({median / idle:.1f}x), at worst {1000 * worst:.0f} ms"
        )
        time.sleep(2)


def run():
    with fresh_server() as server:
        measure("embedded", server)
    with Services() as services, disk_folder() as folder, Cluster(services, folder) as server:
        measure("cluster", server)
