"""Other engines on the same workloads. Each driver runs with its library laid over this environment."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

DBOS, TEMPORAL = "dbos==3.9.0", "temporalio==1.38.0"
RESTATE, RESTATE_SERVER = "restate-sdk==1.5.5,hypercorn", "@restatedev/restate-server@1.8.1"


def _seconds(requirements, driver, prefix=()):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = ["uv", "run", "--quiet", "--no-sync", "--with", requirements, "python", "-m", f"{__name__}.{driver}"]
    done = subprocess.run([*prefix, *command], env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def peer_seconds():
    """By engine, then by workload. Temporal is left out unless its `temporal` command is on PATH."""
    found = {
        "Restate": _seconds(
            RESTATE, "restate_driver", ["npx", "--yes", "--ignore-scripts", "--package", RESTATE_SERVER, "--"]
        ),
        "DBOS": _seconds(DBOS, "dbos_driver"),
    }
    if shutil.which("temporal"):
        found["Temporal"] = _seconds(TEMPORAL, "temporal_driver")
    return found
