"""DBOS, a library in the caller's process, on its default SQLite database. Tuned: it polls for signals every 10 ms."""

import asyncio
import json
import time

from dbos import DBOS

from tests.benchmarks.peers.step import spawn
from tests.benchmarks.timing import BURST, BURST_CHAIN, CHAIN, FAN, disk_folder, median_of, seconds_of

step = DBOS.step()(spawn)


@DBOS.step()
async def async_step():
    return await asyncio.to_thread(spawn)


@DBOS.workflow()
def chain(length):
    for _ in range(length):
        step()


@DBOS.workflow()
async def fan():
    await async_step()
    await asyncio.gather(*(async_step() for _ in range(FAN)))
    await async_step()


@DBOS.workflow()
def gated():
    assert DBOS.recv("go", timeout_seconds=60)
    return step()


def run_chains(count, length):
    for handle in [DBOS.start_workflow(chain, length) for _ in range(count)]:
        handle.get_result()


async def run_fan():
    await (await DBOS.start_workflow_async(fan)).get_result()


def signal_seconds():
    handle = DBOS.start_workflow(gated)
    time.sleep(0.2)
    sent = time.time()
    DBOS.send(handle.get_workflow_id(), True, "go")
    return handle.get_result() - sent


with disk_folder() as folder, asyncio.Runner() as loop:
    DBOS(
        config={
            "name": "peer",
            "system_database_url": f"sqlite:///{folder}/dbos.sqlite",
            "notification_listener_polling_interval_sec": 0.01,
            "enable_otlp": False,
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    try:
        seconds = {
            "chain": median_of(lambda: seconds_of(lambda: run_chains(1, CHAIN))),
            "fan": median_of(lambda: seconds_of(lambda: loop.run(run_fan()))),
            "burst": median_of(lambda: seconds_of(lambda: run_chains(BURST, BURST_CHAIN))),
            "signal": median_of(signal_seconds, runs=10),
        }
    finally:
        DBOS.destroy()
print(json.dumps(seconds))
