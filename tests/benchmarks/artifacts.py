"""What a large artifact costs a server in memory, from its upload to its download. Linux only."""

import hashlib
import os
import re
import time
from pathlib import Path

from tests.benchmarks.timing import fresh_server, report
from tests.support.client import body_of
from tests.support.contract_builders import shell
from tests.support.toml_builders import flow

MEGABYTES = 1024
NODES = {
    "pack": shell('cp "$1" "$2/data"', takes={"data": "$data"}, folders=["box"]),
    "unpack": shell('cp "$1/data" "$2"', takes={"box": "pack.box"}, makes=["data"]),
}
SOURCE = flow(NODES, inputs={"data": {"accepts": ["file"]}}, outputs={"data": {"from": "unpack.data", "path": "data"}})


def pass_through(client, megabytes):
    block, digest = os.urandom(1024**2), hashlib.sha256()
    sent = body_of(client.post("/uploads?kind=file", content=(block for _ in range(megabytes)), timeout=600))
    execution = client.start("sample", data={"upload": sent["upload"]})
    while not body_of(client.get(execution.path, params={"wait": 60}))["status"]["finished_at"]:
        assert execution.read()["status"]["state"] != "Waiting"
    with client.stream("GET", f"{execution.path}/artifacts/data") as download:
        for chunk in download.iter_bytes():
            digest.update(chunk)
    assert f"sha256:{digest.hexdigest()}" == sent["digest"]


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def run():
    with fresh_server() as server, server.client() as client:
        body_of(client.post("/flows", json={"entry": "flow.toml", "files": {"flow.toml": SOURCE}}))
        pass_through(client, 0)
        before, began = peak_megabytes(server.process.pid), time.perf_counter()
        pass_through(client, MEGABYTES)
        more, seconds = peak_megabytes(server.process.pid) - before, time.perf_counter() - began
    report("1 GiB: upload, two steps, download", f"{more:.0f} MB more at the peak, {seconds:.0f} s")
