"""After SIGTERM, nothing new starts, and what runs has its time."""

import http.client
import json
import os
import signal
import socket
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.support import forked
from tests.support.client import refusal, until
from tests.support.flow_builders import event, script
from tests.support.server import Server

UNTIL_TOLD = "touch begun; until [ -e go ]; do sleep 0.02; done"


def begun(server):
    return until(lambda: list(server.data.glob("workspaces/*/executions/*/flow/begun")))[0].parent


def terminate(node):
    node.process.terminate()
    until(lambda: "s for 1 running step" in node.log.read_text())


def check_draining(server, node):
    execution = server.client().launch(script("running", UNTIL_TOLD), script("next", "touch ran", needs=["running"]))
    folder = begun(server)
    terminate(node)
    (folder / "go").touch()

    assert node.process.wait(60) == 0
    assert not (folder / "ran").exists()
    node.start()
    assert execution.outcome() == "Succeeded"


def check_any_thread_can_take_the_signal(node):
    """The kernel chooses the thread, and Linux prefers the one whose id the signal was sent to."""
    threads = [int(each.name) for each in Path(f"/proc/{node.process.pid}/task").glob("*")]
    if not threads:
        pytest.skip("Naming a thread needs /proc.")
    os.kill(min(set(threads) - {node.process.pid}), signal.SIGTERM)

    assert node.process.wait(30) == 0


def test_a_server_stops_whichever_thread_takes_the_signal(tmp_path):
    with Server(tmp_path) as server:
        check_any_thread_can_take_the_signal(server)


def test_a_running_step_finishes_and_the_next_waits_for_a_restart(tmp_path):
    with Server(tmp_path, SAYSO_DRAIN_SECONDS="600") as server:
        check_draining(server, server)


def test_a_server_serves_while_it_drains_and_what_it_takes_runs_after_the_restart(tmp_path):
    with Server(tmp_path, SAYSO_DRAIN_SECONDS="600") as server:
        admin = server.client()
        flow, running = admin.save_flow(script("a")), admin.launch(script("running", UNTIL_TOLD))
        folder = begun(server)
        terminate(server)

        health = httpx.get(f"{server.url}/healthz", trust_env=False, timeout=60)
        assert (health.status_code, health.json()["status"]) == (503, "draining")
        taken = admin.start(flow)
        assert "which is stopping" in taken.read()["steps"]["a"]["attempts"][0]["reason"]
        with begin_request(server, admin, "GET", f"{running.path}?wait=60") as waiting:
            (folder / "go").touch()
            assert waiting.recv(12) == b"HTTP/1.1 200"
        assert server.process.wait(60) == 0
        assert not list(server.data.glob(f"workspaces/*/executions/{taken.name}/flow"))

        server.start()
        assert taken.outcome() == "Succeeded"


def test_more_signals_cut_the_time_short_and_do_no_harm(tmp_path, monkeypatch):
    # A forked process does not end as Python does, by collecting all that is left.
    monkeypatch.setattr(forked, "is_enabled", False)
    with Server(tmp_path, SAYSO_DRAIN_SECONDS="600") as server:
        execution = server.client().launch(script("running", UNTIL_TOLD))
        begun(server)
        terminate(server)
        server.stop()
        server.start()

        assert "shut down" in execution.ended()["steps"]["running"]["reason"]

        def has_gone_after_a_signal():
            server.process.terminate()
            return server.process.poll() is not None

        until(has_gone_after_a_signal, "the server to stop")

    assert server.process.returncode == 0
    # Someone who copies the file of a stopped server must get all of it.
    assert [file.name for file in server.data.glob("sayso.sqlite3*")] == ["sayso.sqlite3"]


def begin_request(server, client, method, path):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {client.token}"
    connection.sendall(f"{method} /api/v1/workspaces/default{path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    # By this answer, the server has read the request before it.
    client.get(f"{server.url}/healthz")
    return connection


def test_a_waiting_request_and_an_unread_download_do_not_keep_a_server_from_stopping(tmp_path):
    with Server(tmp_path) as server, server.client() as admin:
        execution = admin.launch(script("big", "truncate -s 1G big"), event(needs=["big"]))
        until(lambda: execution.states()["wait"] == "Waiting")
        with (
            begin_request(server, admin, "GET", f"{execution.path}?wait=60"),
            begin_request(server, admin, "GET", f"{execution.path}/files/big") as download,
        ):
            assert download.recv(12) == b"HTTP/1.1 200"
            server.stop()
    assert server.process.returncode == 0


def test_an_answer_that_is_still_being_sent_when_the_server_stops_arrives_whole(tmp_path):
    server = Server(tmp_path)
    server.prelude = forked.send_slowly
    with server, server.client() as admin:
        execution = admin.launch(event())
        with begin_request(server, admin, "GET", f"{execution.path}?wait=60") as waiting:
            server.stop()
            answer = http.client.HTTPResponse(waiting)
            answer.begin()

            assert json.load(answer)["metadata"]["name"] == execution.name


def test_a_crowd_of_waiting_requests_is_answered_and_new_ones_are_refused_meanwhile(tmp_path):
    server = Server(tmp_path)
    server.prelude = forked.answer_waiting_requests_slowly
    with server, server.client() as admin, ExitStack() as connections:
        flow = admin.save_flow(event())
        path = f"{admin.start(flow).path}?wait=60"
        crowd = [connections.enter_context(begin_request(server, admin, "GET", path)) for _ in range(60)]
        server.process.terminate()

        assert crowd[0].recv(12) == b"HTTP/1.1 200"
        for late in (admin.post("/flow-executions", json={"flow": flow}), admin.get("/flows")):
            assert refusal(late, 503) == "The server is stopping."
        assert {each.recv(12) for each in crowd[1:]} == {b"HTTP/1.1 200"}
