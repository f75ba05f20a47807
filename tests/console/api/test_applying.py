"""Applying a set of documents as one change."""

import pytest

from flows.models import Trigger, Version
from flows.workspaces.accounts import create_service_account
from flows.workspaces.models import AuditEntry
from flows.workspaces.roles import Role
from tests.executions.by_hand import decide, launch, save, work_until_idle
from tests.support.flow_builders import approval, call, flow_source, script

USES_KEY = script("a", "true", {"env": {"KEY": "${{ secrets.KEY }}"}})


@pytest.fixture
def apply(send, member):
    def apply(flows, by=member, status=None, **terms):
        documents = [
            {
                "kind": "Flow",
                "path": f"{name}.yaml",
                "source": flow_source(step, name=name, triggers=[{"cron": "@daily"}]),
            }
            for name, step in flows.items()
        ]
        answer = send(
            "POST", "/apply", {"documents": documents, "origin": "repo", "prune": True} | terms, by=by, status=status
        )
        return answer if status else {change["name"]: change for change in answer["changes"]}

    return apply


def actions(changes):
    return {name: change["action"] for name, change in changes.items()}


def test_an_origin_prunes_and_brings_back_only_its_own(member, apply, send):
    both = {"a": script("a"), "b": script("a")}
    apply({"foreign": script("a")}, origin="other")
    assert actions(apply(both, commit="abc", author="Kim")) == {"a": "created", "b": "created"}
    flow = send("GET", "/flows/a")
    assert (flow["commit"], flow["author"], flow["origin"]) == (
        "abc",
        "Kim",
        {"name": "repo", "path": "a.yaml", "version": 1},
    )
    save(member, call("x", "b"), name="caller")

    changes = apply({"a": script("a")})
    assert actions(changes) == {"a": "unchanged", "b": "archived"}
    assert changes["b"]["warnings"] == ["The flow 'caller' still calls 'b', and so cannot start."]
    assert Trigger.objects.get(flow__name="b").due_at is None
    save(member, script("edited"), name="a")
    changes = apply(both)
    assert (actions(changes), changes["a"]["overwrites"]) == ({"a": "changed", "b": "unarchived"}, 2)
    assert Trigger.objects.get(flow__name="b").due_at
    assert "managed by 'other'" in apply({"foreign": script("a")}, status=409)
    assert "needs an `origin`" in apply(both, origin="", status=422)


def test_one_refusal_undoes_all_and_a_service_account_vouches_only_for_its_names(member, apply, send):
    ci = create_service_account(member, "ci", Role.EDITOR)
    send("PUT", "/secrets/KEY", {"value": "a long value", "flows": ["deploy"]})
    apply({"old": script("a")}, ci)
    flows = {"first": script("a"), "deploy": USES_KEY}
    assert "an admin saved" in apply(flows, ci, status=422)
    assert [each["metadata"]["name"] for each in send("GET", "/flows")["items"]] == ["old"]

    send("PUT", "/service-accounts/default:ci/vouching", {"flows": ["deploy"]})
    reviewer = create_service_account(member, "review", Role.EDITOR)
    assert "deploy" in apply(flows, reviewer, dry_run=True, as_account="default:ci")
    assert "only for a dry run" in apply(flows, reviewer, as_account="default:ci", status=422)
    apply(flows, ci)
    assert [send("GET", f"/flows/{name}")["vouched"] for name in flows] == [False, True]
    send("POST", "/flow-executions", {"flow": "deploy"})
    send("PUT", "/service-accounts/default:ci/vouching", {})
    assert "an admin saved" in apply({"deploy": USES_KEY | {"id": "b"}}, ci, status=422)


def test_a_dry_run_says_what_would_change_and_stores_nothing(member, apply):
    apply({"gone": script("a")})
    launch(member, approval(), script("ship", needs=["ask"]), name="release")
    decide(member)
    work_until_idle()
    stored = Version.objects.count(), AuditEntry.objects.exclude(action__startswith="session").count()

    changes = apply({"release": script("ship")}, dry_run=True)
    assert actions(changes) == {"release": "changed", "gone": "archived"}
    release = changes["release"]
    assert ("ship" in release["weakenings"][0], release["backtest"]["different"]) == (True, 1)
    assert any(line.startswith("-") and "approval" in line for line in release["diffs"][0]["diff"].splitlines())
    assert (Version.objects.count(), AuditEntry.objects.exclude(action__startswith="session").count()) == stored
    assert Trigger.objects.get().due_at
