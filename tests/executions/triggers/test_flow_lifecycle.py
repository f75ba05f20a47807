"""Pausing, archiving and renaming a flow, with its triggers and its callers."""

import pytest

from executions.actions.start import start_execution
from executions.models import Execution
from executions.triggers import pausing
from flows.definitions.versions import save_version
from flows.models import Trigger, Version
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.executions.by_hand import decide, deliver_wakeups, fresh, launch, save, work_until_idle
from tests.support.contract_builders import agent_source, by
from tests.support.flow_builders import agent, approval, call, flow_source, script
from tests.support.toml_builders import flow as toml_flow

DAILY = [{"cron": "@daily"}]


@pytest.fixture
def kim(member):
    return add_user("kim", "default", Role.EDITOR)


def listed(send, query=""):
    return [flow["metadata"]["name"] for flow in send("GET", f"/flows?{query}")["items"]]


@pytest.mark.parametrize(("choice", "state"), [("run", "Waiting"), ("cancel", "Cancelled")])
def test_a_paused_flow_holds_every_new_execution(member, hook, send, monkeypatch, choice, state):
    monkeypatch.setattr(pausing, "RELEASED_AT_ONCE", 2)
    deliver = hook()
    send("POST", "/flows/deploy/pause")
    assert deliver().json()["outcome"] == "held"
    by_hand = start_execution(member, "deploy", {})
    launch(member, call("child", "deploy"))
    deliver_wakeups()
    own = Execution.objects.filter(flow__name="deploy")
    assert {*own.values_list("state", "reason")} == {("Pending", "Held: the flow 'deploy' is paused.")}
    assert (send("GET", "/flows/deploy")["held"], listed(send, "show=paused")) == (3, ["deploy"])
    assert "paused flow" in send("POST", f"/flow-executions/{by_hand.name}/resume", status=409)

    assert send("POST", "/flows/deploy/resume", {"held": choice})["paused_by"] is None
    assert [each.state for each in own] == [state] * 3


@pytest.mark.parametrize("order", [1, -1])
def test_a_delivery_is_held_until_both_its_webhook_and_its_flow_are_resumed(member, hook, order):
    deliver = hook()
    webhook = Trigger.objects.get(name="push").pk
    pausing.pause(member, "deploy", webhook)
    pausing.pause_flow(member, "deploy")
    deliver()
    resumes = [lambda: pausing.resume(member, "deploy", webhook), lambda: pausing.resume_flow(member, "deploy")]
    for resume, state in zip(resumes[::order], ["Pending", "Waiting"], strict=True):
        resume()
        assert Execution.objects.get().state == state


def test_archiving_stops_what_is_new_and_can_be_undone(member, hook, send):
    deliver = hook(script("a"))
    save(member, approval(), call("child", "deploy", needs=["ask"]), name="caller", triggers=DAILY)
    under_way = start_execution(member, "caller", {})

    assert send("POST", "/flows/deploy/archive") == {"flows": ["caller"]}
    assert deliver().status_code == 401
    assert "Unarchive" in send("POST", "/flow-executions", {"flow": "deploy"}, status=409)
    assert "'deploy' is archived" in send("POST", "/flow-executions", {"flow": "caller"}, status=422)
    assert "'deploy' is archived" in send("GET", "/flows/caller")["diagnostics"][0]["message"]
    assert "Unarchive" in send("POST", "/flows", {"source": flow_source(script("b"), name="deploy")}, status=409)
    assert (listed(send), listed(send, "show=archived")) == (["caller"], ["deploy"])
    decide(member)
    work_until_idle()
    assert fresh(under_way).state == "Succeeded"

    send("POST", "/flows/caller/archive")
    assert Trigger.objects.get(kind="schedule").due_at is None
    for flow in ("caller", "deploy"):
        send("POST", f"/flows/{flow}/unarchive")
    assert (listed(send, "show=scheduled"), deliver().json()["outcome"]) == (["caller"], "started")


def test_the_list_finds_what_fails_and_a_label_as_it_is_shown(member, send):
    save_version(
        member, "Flow", "metadata: {name: a, labels: {team: pay}}\nspec: {steps: [{id: a, kind: approval, target: Go}]}"
    )
    failing = launch(member, script("a", "false", retry={"max": 0})).flow.name
    work_until_idle()
    start_execution(member, failing, {})
    assert listed(send, "show=failing") == [failing]
    assert [listed(send, f"q={text}") for text in ("team: pay", "team:pay", "team: x")] == [["a"], ["a"], []]


def test_a_rename_keeps_history_keys_and_one_schedule_and_is_followed_by_callers(member, kim, send):
    save(member, approval(), name="old", triggers=DAILY, unique_key="one")
    first, schedule = start_execution(member, "old", {}), Trigger.objects.get()
    text = "\ufeffmetadata: {name: caller}\r\nspec:\r\n  steps: # old\r\n  - {id: old, kind: flow, flow: 'old'}\r\n"
    save_version(kim, "Flow", text)

    renamed = send("POST", "/flows/old/rename", {"to": "new"})
    assert (renamed["version"], renamed["vouched"], listed(send)) == (2, True, ["caller", "new"])
    assert (Trigger.objects.get().pk, Trigger.objects.get().due_at) == (schedule.pk, schedule.due_at)
    assert send("POST", "/flow-executions", {"flow": "new"})["metadata"]["name"] == first.name
    caller = send("GET", "/flows/caller")
    # The admin has not read it.
    assert (caller["source"], caller["vouched"]) == (text.replace("'old'", "'new'"), False)
    assert "exists already" in send("POST", "/flows/new/rename", {"to": "caller"}, status=409)

    send("POST", "/flows", {"source": flow_source(script("b"), name="newer"), "renames": "new", "base_version": 2})
    assert (listed(send), Trigger.objects.count(), fresh(first).flow.name) == (["caller", "newer"], 0, "newer")


def test_an_agent_and_a_toml_flow_are_renamed(member, send):
    save_version(member, "Agent", agent_source("old", "true"))
    save(member, agent("a", "old"), name="plain")
    toml = toml_flow({"a": by("old")}, name="team/notes")
    send("POST", "/flows", {"entry": "flow.toml", "files": {"flow.toml": toml, "work.md": "Do it."}})
    send("POST", "/agents/old/rename", {"to": "new"})
    assert send("GET", "/agents/new/callers") == {"flows": ["plain", "team.notes"]}
    source = send("POST", "/flows/team.notes/rename", {"to": "notes"})["source"]
    assert source == toml.replace("old", "new").replace("team/", "")


def test_a_rename_neither_wins_a_protected_secret_nor_loses_it(member, kim, send):
    send("PUT", "/secrets/KEY", {"value": "a long value", "flows": ["deploy", "spare"]})
    uses = script("a", "true", {"env": {"KEY": "${{ secrets.KEY }}"}}, needs=["ask"])
    under_way = launch(member, approval(), uses, name="deploy")
    save(member, script("a"), name="other")
    for flow, to, who in [("other", "spare", kim), ("deploy", "spare", kim), ("deploy", "unlisted", member)]:
        assert "an admin must rename" in send("POST", f"/flows/{flow}/rename", {"to": to}, by=who, status=403)
    assert Version.objects.count() == 2

    send("POST", "/flows/deploy/rename", {"to": "spare"})
    send("PUT", "/secrets/KEY", {"flows": ["spare"]})
    decide(member)
    work_until_idle()
    assert fresh(under_way).state == "Succeeded"


def test_an_editors_rename_cannot_put_another_agent_into_a_protected_flow(member, kim, send):
    send("PUT", "/secrets/KEY", {"value": "a long value", "flows": ["deploy"]})
    for name in ("checker", "other"):
        save_version(member, "Agent", agent_source(name, "true"))
    save(member, agent("a", "checker", version=1), name="deploy")
    send("POST", "/agents/checker/rename", {"to": "moved"}, by=kim)
    assert "only an admin" in send("POST", "/agents/other/rename", {"to": "checker"}, by=kim, status=403)
    send("POST", "/agents/other/rename", {"to": "checker"})


def test_an_editors_rename_cannot_free_the_secret_of_a_webhook(member, kim, hook, send):
    hook(call("child", save(member, approval(self_approval=False), name="review")))
    assert "Only an admin" in send("POST", "/flows/review/rename", {"to": "x"}, by=kim, status=403)
    assert listed(send) == ["deploy", "review"]
