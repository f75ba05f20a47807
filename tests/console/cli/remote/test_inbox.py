"""Finding and reviewing requests from the terminal."""

from tests.support.flow_builders import approval, script
from tests.support.server import sayso


def test_requests_are_found_and_then_decided_together_as_they_were_shown(team):
    admin = team.client(team.owner)
    flow = admin.save_flow(approval(), script("pay", ": ${{ inputs.order }}", needs="ask"), inputs=[{"name": "order"}])
    executions = [admin.start(flow, order=order) for order in ("A-1", "A-2", "B-3")]
    names = [each.approval()["name"] for each in executions]

    listed = sayso("approvals", "list", "--mine", "--flow", flow, "--search", "order=a-", env=admin.cli_env).stdout
    assert [(line.split()[0], line.split()[-1]) for line in listed.splitlines()[1:]] == [
        (names[0], "order=A-1"),
        (names[1], "order=A-2"),
    ]
    assert sayso("approvals", "review", *names, env=admin.cli_env, stdin="yes\n").returncode == 2
    done = sayso("approvals", "review", *names[:2], env=admin.cli_env, stdin="approve\n")
    assert (done.returncode, "Script: : A-1" in done.stdout, "Script: : A-2" in done.stdout) == (0, True, True)
    assert [each.outcome() for each in executions[:2]] == ["Succeeded"] * 2
    assert executions[2].approval()["state"] == "Pending"
