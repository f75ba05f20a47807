"""What an http step adds to a local request, and whether a step's JSON slows the steps after it."""

from datetime import datetime
from http.client import HTTPConnection

from tests.benchmarks.engine import chain, run_all
from tests.benchmarks.timing import CHAIN, fresh_server, median_of, report, seconds_in_turn
from tests.support.flow_builders import http, script
from tests.support.http_service import http_service

_WRITES = (
    """{ printf '{"n": 1, "rows": ['; seq -f '{"id": %%.0f, "name": "row"},' %d; echo '{}]}'; } > "$SAYSO_JSON" """
)


def _requests():
    with http_service() as service, fresh_server(SAYSO_LOCAL_PORTS=str(service.server_port)) as server:
        client = server.client(server.add_user("editor"))
        flow = client.save_flow(*(http(service.url, each["id"], needs=each.get("needs", [])) for each in chain(CHAIN)))

        def bare():
            for _ in range(CHAIN):
                connection = HTTPConnection("127.0.0.1", service.server_port)
                connection.request("GET", "/")
                connection.getresponse().read()
                connection.close()

        alone, as_steps = (
            each * 1000 / CHAIN for each in seconds_in_turn(bare, lambda: run_all(client, flow, 1), runs=7)
        )
    report("an http step adds to a local request", f"{as_steps - alone:.1f} ms")


def _after_json(client, rows):
    """The seconds that a chain takes, each step of which reads from this many rows."""
    when = "steps.give.json.n == 1 && length(steps.give.json.rows) > 0"
    first, *rest = (each | {"when": when} for each in chain(CHAIN))
    flow = client.save_flow(script("give", _WRITES % rows), first | {"needs": ["give"]}, *rest)

    def after_the_first():
        ended = client.start(flow).ended()
        return _seconds(ended["steps"]["give"]["attempts"][0]["finished_at"], ended["status"]["finished_at"])

    return median_of(after_the_first, runs=3)


def _seconds(start, end):
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def run():
    _requests()
    with fresh_server(SAYSO_SANDBOX="off") as server:
        small, large = (_after_json(server.client(), rows) for rows in (1, 1_000_000))
    report("a chain that reads 30 MB of JSON, against 50 bytes", f"{large:.2f} s, {small:.2f} s ({large / small:.1f}x)")
