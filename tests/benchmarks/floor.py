"""The least that any durable engine does: a serial loop with one spawn and two synced commits a step."""

import sqlite3
import subprocess
from contextlib import closing

from tests.benchmarks.timing import BURST, BURST_CHAIN, CHAIN, FAN, disk_folder, median_of, seconds_of


def floor_seconds():
    # With no isolation level, every statement is its own commit.
    with disk_folder() as folder, closing(sqlite3.connect(f"{folder}/floor.db", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
        database.execute("CREATE TABLE step (id INTEGER PRIMARY KEY, state TEXT NOT NULL)")

        def steps(count):
            for _ in range(count):
                row = database.execute("INSERT INTO step (state) VALUES ('running')").lastrowid
                subprocess.run(["/bin/true"], check=True)
                database.execute("UPDATE step SET state = 'done' WHERE id = ?", (row,))

        def signal():
            database.execute("INSERT INTO step (state) VALUES ('signal')")
            steps(1)

        workloads = {
            "chain": lambda: steps(CHAIN),
            "fan": lambda: steps(FAN + 2),
            "burst": lambda: steps(BURST * BURST_CHAIN),
            "signal": signal,
        }
        return {name: median_of(lambda work=work: seconds_of(work)) for name, work in workloads.items()}
