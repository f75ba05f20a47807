"""What an admin is told before taking a person, a secret, a provider or an MCP server away."""

import pytest

from tests.support.client import body_of
from tests.support.flow_builders import agent, approval, call, script

KEY = {"env": {"KEY": "${{ secrets.KEY }}"}}
NOTHING = {"agents": [], "flows": [], "executions": 0}


@pytest.fixture
def boss(team):
    client = team.client(team.owner)
    body_of(client.put("/secrets/KEY", json={"value": "a value to keep"}))
    body_of(client.put("/providers/near", json={"kind": "openai", "base_url": team.server.url}))
    body_of(client.put("/mcp-servers/tools", json={"command": ["true"]}))
    return client


def broken(answer):
    return {flow["name"]: flow["reason"] for flow in body_of(answer)["flows"]}


def test_a_leavers_requests_agents_and_tokens_are_listed(team, boss):
    person = team.join("admin")
    me, member = f"user:{person.name}", f"/members/{person.name}"
    helper = boss.save_model_agent("near", approvers=[me])
    alone = boss.launch(approval(approvers=[me])).approval()
    shared = boss.launch(approval(approvers=[me, "role:admin"])).approval()
    quorum = boss.launch(approval(approvers=["role:admin"], quorum=2)).approval()
    boss.launch(approval(approvers=["role:admin"])).approval()
    account = body_of(boss.post("/service-accounts", json={"name": "ci", "role": "viewer"}))["username"]
    for maker, name in ((person, "theirs"), (team.owner, "mine")):
        body_of(maker.post(f"{team.path}/service-accounts/{account}/tokens", json={"name": name}))
    flow = boss.save_flow(script("a"), triggers=[{"webhook": "push", "secret": "KEY"}])
    [trigger] = body_of(boss.get(f"/flows/{flow}/triggers"))["items"]
    body_of(person.post(f"{team.path}/flows/{flow}/triggers/{trigger['id']}/token"))

    found = body_of(boss.get(member))
    assert found["agents"] == [helper]
    stranded = {request["name"]: request["stranded"] for request in found["requests"]}
    assert stranded == {alone["name"]: True, quorum["name"]: True, shared["name"]: False}
    assert found["tokens"] == [{"account": account, "name": "theirs"}]
    assert found["webhooks"] == [{"flow": flow, "name": "push", "secret": "KEY"}]

    body_of(boss.put("/secrets/KEY", json={"value": "another value"}))
    after = body_of(boss.delete(member))
    assert (after["webhooks"], after["tokens"], after["requests"]) == ([], found["tokens"], found["requests"])


@pytest.mark.parametrize("path", ["/providers/near", "/mcp-servers/tools"])
def test_deleting_a_connection_names_its_agents_and_the_flows_above_them(boss, path):
    assert body_of(boss.get(f"{path}/dependents")) == NOTHING
    helper = boss.save_model_agent("near", mcp_servers=["tools"])
    child = boss.save_flow(agent("a", helper))
    waiting = boss.launch(approval(), call("b", child, needs=["ask"]))
    boss.save_flow(script("a", "echo near tools"))

    answer = boss.get(f"{path}/dependents")
    assert (body_of(answer)["agents"], body_of(answer)["executions"]) == ([helper], 1)
    assert broken(answer) == {child: None, waiting.read()["spec"]["flow"]: None}


def test_deleting_a_secret_names_its_steps_and_its_webhooks(boss):
    user = boss.save_flow(script("a", template=KEY))
    hooked = boss.save_flow(script("a"), triggers=[{"webhook": "push", "secret": "KEY"}])
    assert broken(boss.get("/secrets/KEY/dependents")) == {
        user: None,
        hooked: "Its webhook will refuse every delivery.",
    }


def test_a_protection_is_previewed_as_starts_then_obey_it(team, boss):
    mount = {"datavolume_refs": [{"name": "scripts", "mount_path": "/scripts"}]}
    guarded = boss.save_flow(approval(approvers=["role:admin"]), script("a", template=KEY | mount, needs=["ask"]))
    bare = boss.save_flow(script("a", template=KEY))
    parent = boss.save_flow(call("a", bare))
    writer = team.client(team.join("editor")).save_flow(script("a", template=mount))

    assert body_of(boss.post("/secrets/KEY/preview", json={})) == NOTHING
    by_approval = broken(boss.post("/secrets/KEY/preview", json={"requires_approval_by": "role:admin"}))
    assert by_approval.keys() == {bare, parent}
    assert "takes an approval by `role:admin`" in by_approval[bare]

    protection = {"flows": [guarded]}
    foretold = broken(boss.post("/secrets/KEY/preview", json=protection))
    body_of(boss.put("/secrets/KEY", json=protection))
    flows = (guarded, bare, parent, writer)
    refused = {flow for flow in flows if boss.post("/flow-executions", json={"flow": flow}).is_error}
    assert foretold.keys() == refused == {bare, parent, writer}
