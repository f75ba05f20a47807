"""The commands for groups, cover and reassignment, and an escalation that the server makes by itself."""

from datetime import UTC, datetime, timedelta

from tests.support.client import body_of, until
from tests.support.flow_builders import approval
from tests.support.server import refused, sayso


def test_a_request_is_escalated_reassigned_and_decided_by_a_delegate(team):
    admin, away, delegate = team.client(team.owner), team.join("viewer"), team.client(team.join("viewer"))

    def command(*arguments, by=admin):
        done = sayso(*arguments, env=by.cli_env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    command("groups", "set", "sre", admin.name)
    assert command("groups", "list").split()[2:] == ["sre", admin.name]
    execution = admin.launch(approval(approvers=["group:sre"], escalate=[{"after_seconds": 1, "to": ["group:gone"]}]))
    name = execution.approval()["name"]
    until(lambda: "group:gone" in body_of(admin.get(f"/approvals/{name}"))["approvers"], "the escalation")

    assert execution.read()["spec"]["flow"] in refused("groups", "delete", "sre", **admin.cli_env)
    command("groups", "delete", "sre", "--force")
    command("approvals", "reassign", name, "--to", f"user:{away.name}")
    command("cover", "set", away.name, "--to", delegate.name, "--until", f"{datetime.now(UTC) + timedelta(days=2):%F}")
    assert f"{delegate.name} chose to approve for {away.name}." in command("approvals", "approve", name, by=delegate)
