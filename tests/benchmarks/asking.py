"""Requests from outside: how soon a caller hears, what waiting callers cost, and how soon the hook has asked."""

import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from tests.benchmarks.footprint import usage
from tests.benchmarks.timing import fresh_server, median_of, report
from tests.support.client import body_of, until
from tests.support.server import SAYSO, clean_environment

CALLERS = 1000
EVENT = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}}).encode()


def ask(client):
    return body_of(client.post("/approvals", json={"target": "Go?"}))


def seconds_to_hear(asker, approver):
    request = ask(asker)
    with ThreadPoolExecutor() as pool:
        heard = pool.submit(lambda: asker.get(f"/approvals/{request['name']}?wait=60") and time.perf_counter())
        time.sleep(0.05)
        began = time.perf_counter()
        body_of(approver.decide(request))
        return heard.result() - began


def seconds_to_ask(asker, approver):
    began = datetime.now(UTC)
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([SAYSO, "hook", "claude-code"], env=clean_environment(**asker.cli_env), **streams) as hook:
        hook.stdin.write(EVENT)
        hook.stdin.close()
        [request] = until(lambda: body_of(approver.get("/approvals?state=Pending"))["items"])
        body_of(approver.decide(request))
    return (datetime.fromisoformat(request["created_at"]) - began).total_seconds()


def footprint(server):
    return usage(server.process.pid)[1], len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))


def cost_of_waiting(server, asker):
    names = [ask(asker)["name"] for _ in range(CALLERS)]
    megabytes, threads = footprint(server)
    with ExitStack() as callers:
        for name in names:
            head = f"GET /api/v1/workspaces/default/approvals/{name}?wait=60 HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            caller = callers.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            caller.sendall(f"{head}Authorization: Bearer {asker.token}\r\n\r\n".encode())
        time.sleep(8)
        after = footprint(server)
    return f"{after[0] - megabytes:.0f} MB, {after[1] - threads} threads"


def run():
    with fresh_server() as server:
        approver, asker, crowd = server.client(), *(server.client(server.add_user("viewer")) for _ in range(2))
        heard = median_of(lambda: seconds_to_hear(asker, approver), runs=15)
        report("from sending a decision to the waiting caller", f"{heard * 1000:.0f} ms")
        report("from the hook's start to its request", f"{median_of(lambda: seconds_to_ask(asker, approver)):.3f} s")
        report(f"added by {CALLERS:,} waiting callers", cost_of_waiting(server, crowd))
