"""What a flow's own files, a Python step's packages and handed files each add to a step."""

from pathlib import Path

from tests.benchmarks.engine import run_all
from tests.benchmarks.timing import disk_folder, fresh_server, report, seconds_in_turn, seconds_of
from tests.support.client import body_of
from tests.support.flow_builders import call, flow_document, script
from tests.support.packages import add_wheel

STEPS = 10


def chaining(client, step, files=None):
    steps = [step | {"id": f"s{n}", "needs": [f"s{n - 1}"] if n else []} for n in range(STEPS)]
    document = flow_document(*steps, files=["lib/"] if files else []) | {"files": files}
    flow = body_of(client.post("/flows", json=document))["metadata"]["name"]
    return lambda: run_all(client, flow, 1)


def running(**template):
    return {"kind": "run", "template": template}


def run():
    with disk_folder() as folder:
        add_wheel(wheels := Path(folder, "wheels"), "ledger", "1.0")
        with fresh_server(UV_FIND_LINKS=str(wheels), UV_DEFAULT_INDEX=Path(folder).as_uri()) as server:
            _measure(server.client())


def _measure(client):
    files = {f"lib/part{n}.py": "#" * 10_000 for n in range(100)}
    child = client.save_flow(script("read"))
    ways = [
        chaining(client, running(command=["true"])),
        chaining(client, running(command=["true"]), files),
        chaining(client, running(command=["python3", "-c", "pass"])),
        warm := chaining(client, running(python="import ledger", requirements=["ledger"])),
        chaining(client, call("", child), files),
        chaining(client, call("", child, files=["lib/"]), files),
    ]
    first = seconds_of(warm)
    plain, own, python, packages, calling, handing = (each * 1000 / STEPS for each in seconds_in_turn(*ways, runs=5))
    report("100 files of the flow's own add to a step", f"{own - plain:.1f} ms")
    report("installed packages add to a Python step", f"{packages - python:.1f} ms")
    report("resolving and installing one local wheel", f"{first * 1000 - packages * STEPS:.0f} ms")
    report("handing 100 files, 1 MB, adds to a child", f"{handing - calling:.0f} ms")
