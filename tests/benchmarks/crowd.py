"""A server with 100,000 waiting executions, beside an empty one. The rows are copies of a real one."""

import secrets
import sqlite3
from contextlib import closing

from tests.benchmarks.engine import chaining
from tests.benchmarks.footprint import idle_figures
from tests.benchmarks.listings import copy_waiting
from tests.benchmarks.timing import CHAIN, fresh_server, median_of, report, seconds_in_turn, seconds_of
from tests.support.client import Client
from tests.support.flow_builders import approval

WAITING = 100_000
CROWDED = {"SAYSO_SANDBOX": "off", "SAYSO_METRICS_TOKEN": secrets.token_hex(24)}


def run():
    with fresh_server(SAYSO_SANDBOX="off") as empty, fresh_server(**CROWDED) as crowded:
        crowded.client().launch(approval()).approval()
        crowded.stop()
        with closing(sqlite3.connect(crowded.data / "sayso.sqlite3")) as database, database:
            copy_waiting(database, WAITING)
        crowded.start()
        alone, among = seconds_in_turn(chaining(empty), chaining(crowded), runs=15)
        report(f"chain of {CHAIN} among {WAITING:,} waiting", f"{among:.3f} s ({among / alone:.2f}x)")
        report(f"idle server with {WAITING:,} waiting", idle_figures(crowded))
        prometheus = Client(crowded.url, "", CROWDED["SAYSO_METRICS_TOKEN"])
        scrape = median_of(lambda: seconds_of(lambda: prometheus.get(f"{crowded.url}/metrics").raise_for_status()))
        report(f"metrics with {WAITING:,} waiting", f"{scrape * 1000:.0f} ms")
