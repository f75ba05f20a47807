"""How long a change takes to reach many open sockets. The clients share this machine with the server."""

import asyncio
import json
import statistics
import time
from contextlib import AsyncExitStack

from websockets.asyncio.client import connect

from tests.benchmarks.timing import fresh_server, report
from tests.support.client import body_of
from tests.support.flow_builders import event

SOCKETS, CHANGES = 200, 20


async def arrival(socket, execution):
    """When the socket hears that this execution has succeeded, which is the change's last entry."""
    wanted = (execution, "execution", "Succeeded")
    async for text in socket:
        message = json.loads(text)
        if (message["execution"], message["type"], message["state"]) == wanted:
            return time.perf_counter()
    raise ConnectionError


async def delays(server):
    client = server.client()
    flow, found = client.save_flow(event()), []
    url, headers = f"ws://127.0.0.1:{server.port}/ws/workspaces/default", {"Authorization": f"Bearer {client.token}"}
    async with AsyncExitStack() as stack:
        sockets = [
            await stack.enter_async_context(connect(url, additional_headers=headers, proxy=None))
            for _ in range(SOCKETS)
        ]
        for _ in range(CHANGES):
            execution = await asyncio.to_thread(client.start, flow)
            arrivals = asyncio.gather(*(arrival(socket, execution.name) for socket in sockets))
            await asyncio.sleep(0.3)
            sent = time.perf_counter()
            body_of(await asyncio.to_thread(execution.post, "events/go"))
            found += [at - sent for at in await arrivals]
    return found


def run():
    with fresh_server() as server:
        percentiles = statistics.quantiles(asyncio.run(delays(server)), n=20)
    figures = f"{percentiles[9] * 1000:.0f} ms, 95th percentile {percentiles[18] * 1000:.0f} ms"
    report(f"from sending a request to each of {SOCKETS} sockets", figures)
