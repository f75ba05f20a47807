"""What every benchmark shares."""

import statistics
import tempfile
import time
from contextlib import contextmanager

from tests.server import Server

CHAIN, FAN, BURST, BURST_CHAIN = 40, 62, 100, 3


def seconds_of(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def median_of(measure, runs=5):
    """`measure` returns a figure. Its first run only warms up."""
    measure()
    return statistics.median(measure() for _ in range(runs))


def report(label, figure):
    print(f"  {label:<52} {figure}", flush=True)


def disk_folder():
    """/tmp is often held in memory, where a sync costs nothing."""
    return tempfile.TemporaryDirectory(dir="/var/tmp")


@contextmanager
def fresh_server(**env):
    with disk_folder() as folder, Server(folder, **env) as server:
        yield server
