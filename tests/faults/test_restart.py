"""A server that is killed or stopped loses nothing, and repeats nothing that had finished."""

import subprocess
from contextlib import ExitStack

import pytest

from tests.support.client import Execution, body_of, until
from tests.support.flow_builders import approval, call, event, script, sleep
from tests.support.server import SAYSO, Server, clean_environment

# The first attempt beats for as long as it lives. The second fails if it still hears it.
HEARTBEAT = """
if [ "$SAYSO_ATTEMPT" = 1 ]; then while :; do echo >> beats; sleep 0.02; done; fi
before=$(wc -c < beats); sleep 0.3; [ "$before" = "$(wc -c < beats)" ]
"""


@pytest.mark.parametrize(("ending", "sandbox"), [("kill", "auto"), ("kill", "off"), ("stop", "auto")])
def test_every_kind_of_step_goes_on_after_a_restart(tmp_path, ending, sandbox):
    with Server(tmp_path, SAYSO_SANDBOX=sandbox, SAYSO_SLOTS="1") as server:
        admin = server.client()
        execution = admin.launch(
            script("done", "echo ran >> done"),
            script("cut", HEARTBEAT, needs=["done"], retry={"max": 1}),
            script("queued", "echo ran >> queued", needs=["gate"]),
            event("gate", "open"),
            event("early", needs=["ask"]),
            approval(),
            sleep(seconds=2),
            call("sub", admin.save_flow(approval())),
        )
        until(lambda: execution.file("beats"))
        for name in ("open", "go"):
            body_of(execution.post(f"events/{name}"))
        requests = execution.approval(), execution.child("sub").approval()

        getattr(server, ending)()
        server.start()
        for request in requests:
            body_of(admin.decide(request))
        ended = execution.ended()

        assert ended["status"]["state"] == "Succeeded", ended["status"]
        assert {id for id, step in ended["steps"].items() if len(step["attempts"]) != 1} == {"cut"}
        assert ("server stopped" if ending == "kill" else "shut down") in ended["steps"]["cut"]["attempts"][0]["reason"]
        assert [execution.file("done"), execution.file("queued")] == ["ran\n", "ran\n"]


def test_an_escalation_comes_after_a_kill_and_keeps_the_votes(tmp_path):
    with Server(tmp_path) as server:
        admin, first, silent = server.client(), server.add_user("viewer"), server.add_user("viewer")
        voter, later = server.client(first), [{"after_seconds": 2, "to": ["role:admin"]}]
        execution = admin.launch(approval(approvers=[f"user:{first}", f"user:{silent}"], quorum=2, escalate=later))
        request = body_of(voter.decide(execution.approval()))
        server.kill()
        server.start()
        # Reading escalates nothing, so only the sweeper can have.
        until(lambda: body_of(admin.get("/inbox"))["waiting"], "the escalation")
        assert [vote["by"] for vote in body_of(admin.decide(request))["votes"]] == [first, admin.name]
        assert execution.outcome() == "Succeeded"


def test_a_kill_amid_many_executions_repeats_no_finished_step(tmp_path):
    with Server(tmp_path, SAYSO_SLOTS="4") as server:
        admin = server.client()
        mark = 'echo "$SAYSO_STEP $SAYSO_ATTEMPT" >> marks; sleep 0.05'
        steps = [script(f"s{n}", mark, needs=[f"s{n - 1}"] if n else [], retry={"max": 3}) for n in range(4)]
        flow = admin.save_flow(*steps, approval(needs=["s3"]), script("guarded", "touch ran", needs=["ask"]))
        executions = []
        for _ in range(2):
            executions += [admin.start(flow) for _ in range(8)]
            server.kill()
            server.start()

        for execution in executions:
            execution.approval()
            marks, stored = execution.file("marks").splitlines(), execution.read()["steps"]
            assert len(marks) == len(set(marks))
            for id in ("s0", "s1", "s2", "s3"):
                *lost, last = stored[id]["attempts"]
                assert all(attempt["reason"].startswith("Lost") for attempt in lost)
                assert f"{id} {last['n']}" in marks
            assert execution.file("ran") is None


def test_following_an_execution_outlasts_a_restart(tmp_path):
    with Server(tmp_path) as server:
        admin = server.client()
        execution = admin.launch(event(), outputs={"n": "${{ steps.wait.outputs.n }}"})
        command, env = [SAYSO, "executions", "get", execution.name, "--follow"], clean_environment(**admin.cli_env)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=env, **streams) as follower, ExitStack() as afterwards:
            afterwards.callback(follower.kill)
            assert "Waiting for the event" in follower.stderr.readline()
            server.kill()
            assert "does not answer" in follower.stderr.readline()
            server.start()
            body_of(execution.post("events/go", json={"n": 1}))
            assert follower.communicate()[0] == "n=1\n"


def test_a_fan_out_its_handler_and_its_queue_outlive_a_crash(tmp_path):
    with Server(tmp_path) as server:
        api = server.client()
        held_once = '[ "${{ inputs.n }}$SAYSO_ATTEMPT" != 21 ] || { echo held; sleep 600; }'
        child = api.save_flow(script("a", held_once, retry={"max": 1}), inputs=[{"name": "n"}])
        each = call("each", child, for_each="[1, 2, 3]", inputs={"n": "${{ item }}"}, max_parallel=1)
        flow = api.save_flow(
            approval(), each | {"needs": "ask"}, script("tidy", needs="each", run_on="always"), concurrency={"limit": 1}
        )
        first, second = api.start(flow), api.start(flow)
        body_of(api.decide(first.approval()))

        def children():
            return [item["execution"] for item in body_of(api.get(f"{first.path}/steps/each/items"))["items"]]

        held = Execution(api, until(lambda: children()[1]))
        until(lambda: held.log("a"), "the second item to run")
        server.kill()
        server.start()
        assert first.outcome() == "Succeeded"
        assert len(body_of(api.get("/flow-executions", params={"flow": child}))["items"]) == 3
        assert second.approval()["execution"] == second.name
