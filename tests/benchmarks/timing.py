"""What every benchmark shares."""

import statistics
import tempfile
import time
from contextlib import contextmanager

from tests.support.server import Server

CHAIN, FAN, BURST, BURST_CHAIN = 40, 62, 100, 3


def seconds_of(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def median_of(measure, runs=5):
    """`measure` returns a figure. Its first run only warms up."""
    measure()
    return statistics.median(measure() for _ in range(runs))


def seconds_in_turn(*actions, runs):
    """The median of each. They take turns, so that whatever else the machine does slows all alike."""
    rounds = [[seconds_of(action) for action in actions] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def report(label, figure):
    print(f"  {label:<52} {figure}", flush=True)


def disk_folder():
    """/tmp is often held in memory, where a sync costs nothing."""
    return tempfile.TemporaryDirectory(dir="/var/tmp")


@contextmanager
def fresh_server(**env):
    with disk_folder() as folder, Server(folder, **env) as server:
        yield server
