"""What one attempt costs under each runner of the host: `python -m tests.executions.runners.overhead`."""

import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from executions.runners import launch
from executions.runners.attempt import run
from executions.runners.stop import Stop
from tests.executions.runners.rig import Rig

PROGRAM = "/bin/true"
ROUNDS = 200


def report(name, action):
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    print(f"{name:<16}{statistics.median(times) * 1000:6.1f} ms")


def attempt(job, host):
    with Stop() as stop:
        run(launch.prepare(job, host), stop)


def report_runner(rig):
    report(launch.sandbox_kind(rig.host), partial(attempt, rig.job(command=[PROGRAM]), rig.host))


def main():
    report("subprocess.run", partial(subprocess.run, [PROGRAM], check=True))
    with tempfile.TemporaryDirectory() as folder:
        report_runner(Rig(Path(folder), sandbox="off"))
        report_runner(Rig(Path(folder)))
        with patch.object(launch, "find_bubblewrap", return_value=None):
            report_runner(Rig(Path(folder)))


if __name__ == "__main__":
    main()
