"""Temporal's dev server on a SQLite file, with one worker in the client's process.

Tuned: its task queues are read as often as needed, not 20 times a second, and workflows run outside its sandbox.
"""

import asyncio
import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import uuid4

from temporalio import activity
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from tests.benchmarks.peers.step import spawn
from tests.benchmarks.peers.temporal_flows import Chain, Fan, Gated
from tests.benchmarks.timing import BURST, BURST_CHAIN, CHAIN, disk_folder, median_of, seconds_of
from tests.support.client import until
from tests.support.server import free_port

QUEUE = "peer"
SETTINGS = ["frontend.enableServerVersionCheck=false", "history.transferProcessorMaxPollRPS=10000"]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def dev_server():
    port = free_port()
    command = ["temporal", "server", "start-dev", "--headless", "--db-filename=temporal.db", "--ip=127.0.0.1"]
    command += [f"--port={port}", *(f"--dynamic-config-value={setting}" for setting in SETTINGS)]
    env = os.environ | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
    with disk_folder() as folder, subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            until(lambda: is_listening(port), "Temporal")
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def start(client, flow, *arguments):
    return client.start_workflow(flow.run, *arguments, id=uuid4().hex, task_queue=QUEUE)


async def run_all(client, count, flow, *arguments):
    handles = await asyncio.gather(*(start(client, flow, *arguments) for _ in range(count)))
    await asyncio.gather(*(handle.result() for handle in handles))


async def signal_seconds(client):
    handle = await start(client, Gated)
    await asyncio.sleep(0.2)
    sent = time.time()
    await handle.signal(Gated.go)
    return await handle.result() - sent


def measure(client, loop):
    def wait_for(work):
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    def time_runs(*what):
        return median_of(lambda: seconds_of(lambda: wait_for(run_all(client, *what))))

    return {
        "chain": time_runs(1, Chain, CHAIN),
        "fan": time_runs(1, Fan),
        "burst": time_runs(BURST, Chain, BURST_CHAIN),
        "signal": median_of(lambda: wait_for(signal_seconds(client)), runs=10),
    }


async def main(address):
    client = await Client.connect(address)
    with ThreadPoolExecutor(100) as pool:
        worker = Worker(
            client,
            task_queue=QUEUE,
            workflows=[Chain, Fan, Gated],
            workflow_runner=UnsandboxedWorkflowRunner(),
            activities=[activity.defn(spawn)],
            activity_executor=pool,
        )
        async with worker:
            return await asyncio.to_thread(measure, client, asyncio.get_running_loop())


with dev_server() as address:
    print(json.dumps(asyncio.run(main(address))))
