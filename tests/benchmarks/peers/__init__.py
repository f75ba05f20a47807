"""Other engines on the same workloads. Each driver runs with its library laid over this environment."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

DBOS, TEMPORAL = "dbos==3.9.0", "temporalio==1.38.0"


def _seconds(requirement, driver):
    uv = Path(sys.executable).with_name("uv")
    command = [uv, "run", "--quiet", "--no-sync", "--with", requirement, "python", "-m", f"{__name__}.{driver}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def peer_seconds():
    """By engine, then by workload. Temporal is left out unless its `temporal` command is on PATH."""
    found = {"DBOS": _seconds(DBOS, "dbos_driver")}
    if shutil.which("temporal"):
        found["Temporal"] = _seconds(TEMPORAL, "temporal_driver")
    return found
