"""How fast commands answer, and what an idle server takes. Linux only."""

import os
import time
from pathlib import Path

import yaml

from tests.benchmarks.timing import disk_folder, fresh_server, median_of, report, seconds_of
from tests.support.flow_builders import flow_document, script
from tests.support.server import sayso

IDLE_SECONDS = 20


def long_flow():
    """64 steps, each with a condition and a template."""
    steps = [
        script(f"s{n}", f"echo ${{{{ steps.s{n - 1}.outputs.n }}}}", needs=[f"s{n - 1}"], when=f"inputs.last > {n}")
        for n in range(1, 64)
    ]
    return yaml.safe_dump(flow_document(script("s0"), *steps, inputs=[{"name": "last"}]), sort_keys=False)


def command_seconds(*arguments, env=None):
    assert sayso(*arguments, env=env).returncode == 0
    return median_of(lambda: seconds_of(lambda: sayso(*arguments, env=env)), runs=11)


def validate_seconds():
    with disk_folder() as folder:
        file = Path(folder, "flow.yaml")
        file.write_text(long_flow())
        return command_seconds("validate", file)


def usage(pid):
    """CPU seconds so far, and resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def idle_figures(server):
    before, _ = usage(server.process.pid)
    time.sleep(IDLE_SECONDS)
    after, megabytes = usage(server.process.pid)
    return f"{megabytes:.0f} MB, {(after - before) / IDLE_SECONDS:.2%} CPU"


def run():
    report("sayso validate, 64 steps, whole process", f"{validate_seconds():.3f} s")
    with fresh_server() as server:
        client = server.client()
        execution = client.launch(script("a"))
        assert execution.outcome() == "Succeeded"
        report("idle server, after one execution", idle_figures(server))
        for command in (["flows", "list"], ["executions", "get", execution.name]):
            seconds = command_seconds(*command, env=client.cli_env)
            report(f"sayso {' '.join(command[:2])}, whole process", f"{seconds:.3f} s")
