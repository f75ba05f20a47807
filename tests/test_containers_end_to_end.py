"""A flow whose steps run in real containers, on a real server."""

from tests.support.client import body_of, until
from tests.support.containers import BUSYBOX
from tests.support.flow_builders import agent, approval, script
from tests.support.server import Server


def test_a_container_reads_an_answer_and_is_removed_after_a_crash(tmp_path, podman):
    with Server(tmp_path, **podman.env) as server:
        admin = server.client()
        admin.save_agent("reviewer", "echo Looks good.", image=BUSYBOX)
        merge = 'cat /flow/review/answer.md; [ "$SAYSO_ATTEMPT" = 2 ] || sleep 600'
        execution = admin.launch(
            agent("review", "reviewer"),
            approval(needs=["review"]),
            script("merge", merge, {"image": BUSYBOX}, needs=["ask"], retry={"max": 1}),
        )
        body_of(admin.decide(execution.approval()))
        until(lambda: execution.log("merge") == "Looks good.\n")
        server.kill()
        server.start()
        attempts = execution.ended()["steps"]["merge"]["attempts"]
        assert [(each["state"], each["confinement"]) for each in attempts] == [
            ("Failed", "podman"),
            ("Succeeded", "podman"),
        ]
        assert podman.container_names() == []
