"""What requests cost a real server in threads, open files and processes."""

import json
import resource
import shutil
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from executions.worker.programs.processes import descendants, kill_and_wait
from flows.base.side_process import LARGE_BYTES
from tests.support.client import body_of, refusal, until
from tests.support.flow_builders import event, flow_source, script
from tests.support.server import SAYSO, Server

pytestmark = pytest.mark.skipif(not shutil.which("prlimit"), reason="Needs /proc, and prlimit from util-linux.")

WAITS = 100
PADDING = f"# {'x' * LARGE_BYTES}\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    server.program = ["prlimit", "--nofile=256:", SAYSO]
    with server:
        yield server


def count(server, kind):
    return len(list(Path(f"/proc/{server.process.pid}/{kind}").iterdir()))


def test_waiting_requests_hold_no_thread_and_leave_nothing_behind(server):
    admin = server.client()
    execution = admin.launch(event())
    request = f"GET /api/v1/workspaces/default{execution.path}?wait=60 HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    threads, files = count(server, "task"), count(server, "fd")

    def wait(stack):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
        connection.sendall(f"{request}Authorization: Bearer {admin.token}\r\n\r\n".encode())
        execution.read()
        return connection

    with ExitStack() as staying:
        patient = wait(staying)
        with ExitStack() as leaving:
            for _ in range(WAITS):
                wait(leaving)
            assert count(server, "task") < threads + WAITS / 2
        until(lambda: count(server, "fd") < files + WAITS / 2 and count(server, "task") < threads + WAITS / 2)

        body_of(execution.post("events/go"))
        assert patient.recv(12) == b"HTTP/1.1 200"


def test_the_server_may_open_more_files_and_its_steps_may_not(server):
    execution = server.client().launch(script("a", "ulimit -Sn"))

    assert (execution.outcome(), execution.log("a")) == ("Succeeded", "256\n")
    soft, hard = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    assert soft == min(hard, 65_536)


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("analyze", {}),
        ("weakenings", {}),
        ("complete", {"line": 1, "column": 1}),
        ("hover", {"line": 1, "column": 2}),
        ("offers", {"id": "a", "path": ["needs"]}),
        ("edit", {"edit": {"op": "connect", "from": "wait", "to": "a"}}),
        ("edit", {"edit": {"op": "remove_step", "id": "absent"}}),
    ],
)
def test_the_editor_answers_for_a_large_text_as_for_a_small_one(server, route, fields):
    admin, source = server.client(), flow_source(event(), script("a", "echo ${{ secrets.ABSENT }}"))
    small, large = (admin.post(f"/editor/{route}", json={"source": source + end} | fields) for end in ("#\n", PADDING))

    assert small.status_code == (422 if "absent" in str(fields) else 200)
    assert large.status_code == small.status_code
    assert json.loads(large.text.replace(PADDING.strip(), "#")) == small.json()


def test_a_large_flow_is_read_in_another_process_which_is_replaced_if_it_dies(server):
    admin, source = server.client(), flow_source(script("a"), name="large")
    faulty = flow_source(script("a", needs=["absent"])) + PADDING
    assert "absent" in refusal(admin.post("/flows", json={"source": faulty}), 422)
    others = descendants(server.process.pid)
    assert others
    for pid in others:
        kill_and_wait(pid)

    assert body_of(admin.post("/flows", json={"source": source + PADDING}))["source"] == source + PADDING
    assert admin.start("large").outcome() == "Succeeded"
