"""After SIGTERM, nothing new starts, and what runs has its time."""

from tests.client import until
from tests.flow_builders import script
from tests.server import Server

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


def test_a_running_step_finishes_and_the_next_waits_for_a_restart(tmp_path):
    with Server(tmp_path, SAYSO_DRAIN_SECONDS="600") as server:
        check_draining(server, server)


def test_another_signal_cuts_the_time_short(tmp_path):
    with Server(tmp_path, SAYSO_DRAIN_SECONDS="600") as server:
        execution = server.client().launch(script("running", UNTIL_TOLD))
        begun(server)
        terminate(server)
        server.stop()
        server.start()

        assert "shut down" in execution.ended()["steps"]["running"]["reason"]

    # Someone who copies the file of a stopped server must get all of it.
    assert [file.name for file in server.data.glob("sayso.sqlite3*")] == ["sayso.sqlite3"]
