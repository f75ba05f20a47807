"""Restate's server, with a Python service in the client's process. Like Sayso, it is timed through its HTTP API."""

import asyncio
import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from signal import SIGKILL
from uuid import uuid4

import httpx
import hypercorn.asyncio
import restate

from tests.benchmarks.peers.step import spawn
from tests.benchmarks.timing import BURST, BURST_CHAIN, CHAIN, FAN, disk_folder, median_of, seconds_of
from tests.support.client import until
from tests.support.server import free_port

stages = restate.Workflow("stages")


@stages.main()
async def run(context: restate.WorkflowContext, widths: list[int]) -> float:
    """Each stage runs that many steps side by side. One of no steps waits for the signal."""
    for width in widths:
        steps = [context.run_typed("spawn", spawn) for _ in range(width)]
        if width > 1:
            await restate.gather(*steps)
        else:
            ended = await (steps[0] if steps else context.promise("signal").value())
    return ended


@stages.handler()
async def signal(context: restate.WorkflowSharedContext) -> None:
    await context.promise("signal").resolve(0)


def serve_stages():
    config = hypercorn.Config.from_mapping(bind=f"127.0.0.1:{free_port()}", loglevel="WARNING")
    # Each execution is a stream of one long HTTP/2 connection.
    config.h2_max_concurrent_streams = config.keep_alive_max_requests = 10**9
    serving = hypercorn.asyncio.serve(restate.app([stages]), config, shutdown_trigger=asyncio.Event().wait)
    threading.Thread(target=asyncio.run, args=[serving], daemon=True).start()
    return f"http://{config.bind[0]}"


@contextmanager
def ingress():
    node, admin, entry = (f"127.0.0.1:{free_port()}" for _ in range(3))
    settings = {"BIND_ADDRESS": node, "ADVERTISED_ADDRESS": f"http://{node}", "LISTEN_MODE": "tcp"}
    settings |= {"ADMIN__BIND_ADDRESS": admin, "INGRESS__BIND_ADDRESS": entry, "DISABLE_TELEMETRY": "true"}
    settings |= {"ADMIN__DISABLE_WEB_UI": "true"}
    env, service = os.environ | {f"RESTATE_{name}": value for name, value in settings.items()}, serve_stages()

    def is_deployed():
        with suppress(httpx.TransportError):
            return httpx.post(f"http://{admin}/deployments", json={"uri": service}, trust_env=False).is_success

    with (
        disk_folder() as folder,
        subprocess.Popen(["restate-server"], cwd=folder, env=env, stdout=subprocess.DEVNULL, process_group=0) as server,
        httpx.Client(base_url=f"http://{entry}", timeout=60, trust_env=False) as client,
    ):
        try:
            until(is_deployed, "Restate")
            yield client
        finally:
            # Asked politely, it waits for the service's connection to close.
            os.killpg(server.pid, SIGKILL)


def start(client, widths):
    client.post(f"/stages/{(key := uuid4().hex)}/run/send", json=widths).raise_for_status()
    return key


def end_of(client, key):
    return client.get(f"/restate/workflow/stages/{key}/attach").raise_for_status().json()


def time_runs(client, widths, count=1):
    def run_all():
        for key in [start(client, widths) for _ in range(count)]:
            end_of(client, key)

    return median_of(lambda: seconds_of(run_all))


def signal_seconds(client):
    key = start(client, [0, 1])
    time.sleep(0.2)
    sent = time.time()
    client.post(f"/stages/{key}/signal").raise_for_status()
    return end_of(client, key) - sent


with ingress() as client:
    seconds = {
        "chain": time_runs(client, [1] * CHAIN),
        "fan": time_runs(client, [1, FAN, 1]),
        "burst": time_runs(client, [1] * BURST_CHAIN, BURST),
        "signal": median_of(lambda: signal_seconds(client), runs=10),
    }
print(json.dumps(seconds))
