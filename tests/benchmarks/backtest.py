"""A backtest through the HTTP API, of a draft under which every execution is replayed to its last step.

The executions are copies of a real one, multiplied in SQL. Each is replayed in full, as no two are taken to be equal.
"""

import sqlite3
from contextlib import closing

from tests.benchmarks.listings import multiply
from tests.benchmarks.timing import fresh_server, median_of, report, seconds_of
from tests.support.client import body_of
from tests.support.flow_builders import flow_source, script

EXECUTIONS, STEPS = 1000, 20


def chain():
    def step(n):
        text = f'echo "n=${{{{ steps.s{n - 1}.outputs.n }}}}" >> "$SAYSO_OUTPUTS"'
        return script(f"s{n}", text, needs=[f"s{n - 1}"])

    return [script("s0", 'echo n=1 >> "$SAYSO_OUTPUTS"'), *map(step, range(1, STEPS))]


def copy_execution(server, count):
    with closing(sqlite3.connect(server.data / "sayso.sqlite3")) as database, database:
        multiply(database, "execution", "id = 1", count, 2, name="name || copy")
        for (seq,) in database.execute("SELECT seq FROM executions_journalentry").fetchall():
            owner = f"copy - {seq * 10_000}"
            multiply(database, "journalentry", f"id = {seq}", count, seq * 10_000 + 2, execution_id=owner)


def run(executions=EXECUTIONS):
    with fresh_server() as server:
        client, (*steps, last) = server.client(), chain()
        client.launch(*steps, last, name="chain").ended()
        copy_execution(server, executions - 1)
        body = {"source": flow_source(*steps, last | {"when": "false"}, name="chain"), "limit": executions}

        def ask():
            assert body_of(client.post("/flows/chain/backtest", json=body))["different"] == executions

        report(f"{executions:,} executions of {STEPS} steps", f"{median_of(lambda: seconds_of(ask)):.2f} s")
