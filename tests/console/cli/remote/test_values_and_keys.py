"""The commands for secrets, variables and events by key, and the same flow with no server."""

import json

from tests.support.client import body_of
from tests.support.flow_builders import event, flow_source, script
from tests.support.server import refused, sayso

SEEN = 'echo "seen=${{ vars.REGION }} ${#KEY} ${{ steps.wait.outputs.amount }}" >> "$SAYSO_OUTPUTS"'
STEPS = (
    event(name="paid", key="${{ inputs.order }}"),
    script("use", SEEN, {"env": {"KEY": "${{ secrets.KEY }}"}}, environment="production", needs=["wait"]),
)
SPEC = {
    "inputs": [{"name": "order", "type": "integer"}],
    "unique_key": "${{ inputs.order }}",
    "outputs": {"seen": "${{ steps.use.outputs.seen }}"},
}


def test_values_and_events_are_set_and_sent_by_command(team):
    admin = team.client(team.owner)

    def command(*arguments, code=0, stdin=""):
        done = sayso(*arguments, env=admin.cli_env, stdin=stdin)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    assert "no environment" in command("secrets", "set", "KEY", "-e", "production", stdin="x", code=2)
    body_of(admin.put("/environments/production", json={}))
    command("secrets", "set", "KEY", "-e", "production", stdin="ten-chars!\r\n")
    command("vars", "set", "REGION", "eu")
    assert command("vars", "list").split() == ["NAME", "VALUE", "REGION", "eu"]
    assert body_of(admin.get("/secrets"))["items"] == []
    assert "No step waits" in command("events", "send", "paid", '{"amount": 1.10}', "--key", "7")
    assert "paid" in command("events", "list")

    flow = admin.save_flow(*STEPS, **SPEC)
    first = admin.start(flow, order=7)
    assert first.ended()["outputs"] == {"seen": "eu 10 1.10"}
    assert "Not started" in command("executions", "start", flow, "--input", "order=07")
    assert body_of(admin.get("/events", params={"unmatched": True}))["items"] == []
    command("secrets", "delete", "KEY", "-e", "production")
    assert body_of(admin.get("/environments/production"))["secrets"] == []


def test_protecting_a_secret_keeps_its_value_and_what_is_left_out(team):
    admin = team.client(team.owner)
    body_of(admin.put("/secrets/KEY", json={"value": "ten-chars!", "requires_approval_by": "role:admin"}))
    assert "--flow or both" in refused("secrets", "protect", "KEY", **admin.cli_env)
    assert "no secret" in refused("secrets", "protect", "KYE", "--flow", "deploy", **admin.cli_env)
    unset = ("--requires-approval-by", "", "--flow", "deploy")
    assert "requires_approval_by" in refused("secrets", "protect", "KEY", *unset, **admin.cli_env)
    assert sayso("secrets", "protect", "KEY", "--flow", "deploy", env=admin.cli_env).returncode == 0
    [secret] = body_of(admin.get("/secrets"))["items"]
    assert (secret["requires_approval_by"], secret["flows"]) == ("role:admin", ["deploy"])
    assert team.audit(action="secret")[0]["action"] == "secret.protect"


def test_a_local_run_takes_them_from_its_options(tmp_path):
    (tmp_path / "flow.json").write_text(flow_source(*STEPS, **SPEC))
    run = "run", tmp_path / "flow.json", "--input", "order=7", "--secret", "KEY", "--event", 'paid={"amount": 5}'
    env = {"KEY": "ten-chars!"}
    assert "Pass --var REGION=VALUE" in sayso(*run, env=env).stderr
    assert "reads no variable prod/REGION" in sayso(*run, "--var", "prod/REGION=eu", env=env).stderr
    done = sayso(*run, "--var", "REGION=us", "--var", "production/REGION=eu", "--json", env=env)
    assert json.loads(done.stdout)["outputs"] == {"seen": "eu 10 5"}
