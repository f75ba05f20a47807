"""What runners cost: the start of a step, large and many files, and a crowd that waits. Linux only."""

import asyncio
import statistics
import time
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

import httpx

from executions.worker.remote.calls import VERSION_HEADER, WAIT_SECONDS, own_version
from tests.benchmarks.artifacts import peak_megabytes
from tests.benchmarks.footprint import usage
from tests.benchmarks.timing import disk_folder, fresh_server, report
from tests.support.client import body_of
from tests.support.flow_builders import script
from tests.support.runners import Runner

CHAIN, IDLE_RUNNERS = 12, 200
# When the program began, by the clock that both sides share.
STAMP = 'echo "at=$EPOCHREALTIME" >> "$SAYSO_OUTPUTS"'


def gaps(client, label, first="true"):
    """The median seconds from one program of a chain to the next."""
    steps = [script("s0", first)]
    for n in range(1, CHAIN):
        steps.append(
            script(f"s{n}", needs=f"s{n - 1}", runner=label) | {"template": {"command": ["bash", "-c", STAMP]}}
        )
    ended = client.launch(*steps).ended()["steps"]
    times = [float(ended[f"s{n}"]["outputs"]["at"]) for n in range(1, CHAIN)]
    return statistics.median(b - a for a, b in pairwise(times))


def start_seconds(client, label):
    """From the moment at which the attempt is queued to its program's first line."""
    flow = client.save_flow(script("a", runner=label) | {"template": {"command": ["bash", "-c", STAMP]}})

    def once():
        # The runner is waiting again by then.
        time.sleep(0.1)
        step = client.start(flow).ended()["steps"]["a"]
        return float(step["outputs"]["at"]) - datetime.fromisoformat(step["attempts"][0]["queued_at"]).timestamp()

    return statistics.median(once() for _ in range(21))


def pass_a_gigabyte(client, label):
    execution = client.launch(
        script("make", "head -c 1G /dev/urandom > large"),
        script("far", "echo >> large", needs="make", runner=label),
        script("check", "test $(stat -c %s large) = 1073741825 && rm large", needs="far"),
    )
    while not body_of(client.get(execution.path, params={"wait": 60}))["status"]["finished_at"]:
        pass
    assert execution.outcome() == "Succeeded"


async def wait_for_work(url, tokens, server_pid):
    """200 processes would not fit here, so this makes the one call that an idle runner makes."""

    async def keep_asking(http, token):
        headers = {"Authorization": f"Bearer {token}", VERSION_HEADER: own_version()}
        while True:
            answer = await http.post(
                f"{url}/api/runner/offers?wait={WAIT_SECONDS}", content="[16,[],16,[]]", headers=headers
            )
            assert answer.json() == []

    async with httpx.AsyncClient(limits=httpx.Limits(max_connections=None), timeout=90, trust_env=False) as http:
        asking = asyncio.gather(*(keep_asking(http, token) for token in tokens))
        await asyncio.sleep(5)
        before = usage(server_pid)[0]
        await asyncio.sleep(WAIT_SECONDS)
        share = (usage(server_pid)[0] - before) / WAIT_SECONDS
        asking.cancel()
        with suppress(asyncio.CancelledError):
            await asking
    return share


def run():
    with fresh_server() as server, server.client() as client, disk_folder() as folder:
        with Runner(client, folder) as runner:
            report("a step starts on an idle runner", f"{start_seconds(client, runner.label) * 1000:.0f} ms")
            plain = gaps(client, runner.label)
            report("a step of a chain on a runner", f"{plain * 1000:.0f} ms")
            many = "for n in $(seq 100); do mkdir $n; for m in $(seq 100); do echo $n $m > $n/$m; done; done"
            report("an unchanged /flow of 10,000 files adds", f"{gaps(client, runner.label, many) - plain:.2f} s")
            pids, began = (server.process.pid, runner.process.pid), time.perf_counter()
            before = [peak_megabytes(pid) for pid in pids]
            pass_a_gigabyte(client, runner.label)
            here, there = (peak_megabytes(pid) - earlier for pid, earlier in zip(pids, before, strict=True))
            seconds = time.perf_counter() - began
            report("1 GiB there and back: server; runner", f"{here:.0f} MB; {there:.0f} MB more, {seconds:.0f} s")
        made = (client.post("/runners", json={"name": f"r{n}", "labels": ["idle"]}) for n in range(IDLE_RUNNERS))
        share = asyncio.run(wait_for_work(server.url, [body_of(each)["token"] for each in made], server.process.pid))
        report(f"a server with {IDLE_RUNNERS} idle runners", f"{share:.1%} of a core")
