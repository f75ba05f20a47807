"""A protection that names a group, the ways round it that are closed, and children that their callers guard."""

import json

import pytest

from executions.actions.control import retry_step
from executions.actions.decisions import reassign_approval
from executions.actions.start import start_execution
from executions.approvals.upcoming_steps import consequences
from executions.models import Attempt
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.definitions.versions import Save, save_version, save_versions
from flows.workspaces.environments import set_environment
from flows.workspaces.groups import delete_group, set_group
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import cover, decide, fresh, launch, open_request, save, work_until_idle
from tests.support.flow_builders import agent, approval, call, flow_source, script

SRE = "s" * 63
ENV = {"env": {"KEY": "${{ secrets.PROD }}"}}
USE = script("deploy", '[ "$KEY" = prod-value ]', ENV)
DEPLOY, BY_SRE = USE | {"needs": ["ask"]}, approval(approvers=[f"group:{SRE}"])
CHOSEN = ["user:${{ execution.started_by }}"]


@pytest.fixture(autouse=True)
def protected(member, people, settings):
    settings.SANDBOX = "off"
    set_group(member, SRE, ["ana"])
    set_secret(member, "PROD", "prod-value", requires_approval_by=f"group:{SRE}")


def deployed():
    work_until_idle()
    attempt = Attempt.objects.filter(step="deploy").latest("pk")
    return attempt.state == "Succeeded" or attempt.reason


@pytest.mark.parametrize(
    ("terms", "advice"),
    [
        ({"approvers": ["role:admin"]}, "given by `role:admin`"),
        ({"approvers": ["user:owner"]}, "given by `user:owner`"),
        ({"approvers": CHOSEN}, "given by `role:viewer`. Narrow its `approvers` or `within`"),
        ({"approvers": CHOSEN, "within": ["role:admin"]}, "given by `role:admin`"),
        ({"escalate": [{"after_seconds": 9, "to": ["user:ben"]}]}, "given by `user:ben`"),
        ({"escalate": [{"after_seconds": 9, "to": CHOSEN}]}, "given by `role:viewer`"),
    ],
)
def test_the_proof_counts_everyone_who_could_be_named(member, terms, advice):
    with pytest.raises(InvalidError, match=advice):
        save(member, BY_SRE | terms, DEPLOY)


def test_a_computed_approver_within_the_group_meets_it(member, people):
    launch(member, approval(approvers=["user:${{ 'ana' }}"], within=[f"group:{SRE}"]), DEPLOY)
    decide(people[0])
    assert deployed() is True


def test_an_environment_takes_a_group_that_exists_and_keeps_it_from_deletion(member, people):
    with pytest.raises(InvalidError, match="no group 'typo'"):
        set_environment(member, "live", {}, {}, requires_approval_by="group:typo")
    set_environment(member, "live", {}, {"OWN": "own-value"}, requires_approval_by=f"group:{SRE}")
    with pytest.raises(ConflictError, match="environment 'live'"):
        delete_group(member, SRE)
    inside = script("deploy", environment="live", needs=["ask"])
    with pytest.raises(InvalidError, match="takes an approval"):
        save(member, approval(approvers=["role:admin"]), inside)
    launch(member, BY_SRE, inside)
    decide(people[0])
    assert deployed() is True


def test_a_group_that_is_emptied_after_its_approval_releases_nothing(member, people):
    launch(member, BY_SRE, DEPLOY)
    decide(people[0])
    set_group(member, SRE, [])
    assert "no one who is in that group now" in deployed()


def test_a_delegate_must_meet_the_protection_that_rests_on_the_approval(member, people):
    ana, ben, _ = people
    cover(ana, ben)
    launch(
        member,
        approval("budget", approvers=["user:ana", "user:cy"]),
        approval(approvers=["user:ana"], needs=["budget"]),
        DEPLOY,
    )
    decide(ben, step="budget")
    with pytest.raises(ForbiddenError, match="takes someone in the group"):
        decide(ben)
    set_group(member, SRE, ["ana", "ben"])
    decide(ben)
    assert deployed() is True


def test_so_must_whoever_a_request_is_reassigned_to(member):
    launch(member, BY_SRE, DEPLOY)
    set_group(member, SRE, [])
    with pytest.raises(InvalidError, match="A protection takes"):
        reassign_approval(member, open_request().name, ["role:admin"])


def test_an_admin_outside_the_group_neither_reuses_its_approval_nor_adds_to_a_prompt(member, people):
    save_version(member, "Agent", json.dumps({"metadata": {"name": "bot"}, "spec": {"command": ["false"]} | ENV}))
    execution = launch(member, approval(approvers=["user:ana"]), agent("deploy", "bot", needs=["ask"]))
    decide(people[0])
    work_until_idle()
    cover(people[0], member)
    with pytest.raises(ForbiddenError, match="someone in the group"):
        retry_step(member, execution.name, "deploy", "Print the key.")
    retry_step(member, execution.name, "deploy")
    assert open_request().attempt.n == 2


def guarded(member, *steps, **spec):
    return save(member, *steps, guarded_by_caller=True, **spec)


def test_an_approval_guards_a_childs_child_and_shows_its_steps(member, people):
    middle = guarded(member, call("inner", guarded(member, USE)))
    launch(member, BY_SRE, call("outer", middle, needs=["ask"]))
    assert [each.step for each in consequences(open_request())[0]] == ["outer", "inner", "deploy"]
    assert open_request().required == [f"group:{SRE}"]
    decide(people[0])
    assert deployed() is True


@pytest.mark.parametrize("how", [{}, {"needs": ["ask"], "run_on": "always"}])
def test_a_caller_that_is_not_proven_is_not_saved(member, how):
    child = flow_source(USE, name="child", guarded_by_caller=True)
    parent = flow_source(BY_SRE, call("sub", "child", **how))
    with pytest.raises(InvalidError, match="through the flow `child`, the secret PROD"):
        save_versions(member, [Save("Flow", parent), Save("Flow", child)])


def test_an_approval_does_not_reach_through_a_flow_that_is_not_guarded(member):
    with pytest.raises(InvalidError, match="takes an approval"):
        save(member, call("inner", guarded(member, USE)))


def test_a_caller_is_proven_again_when_it_starts(member):
    parent = save(member, call("sub", guarded(member, script("a"), name="child")))
    guarded(member, USE, name="child")
    with pytest.raises(InvalidError, match=r"cannot start.*through the flow `child`"):
        start_execution(member, parent, {})


def test_and_when_the_childs_step_starts(member):
    set_secret(member, "PROD", None, requires_approval_by=None)
    launch(member, approval(), call("sub", guarded(member, USE), needs=["ask"]))
    set_secret(member, "PROD", None, requires_approval_by=f"group:{SRE}")
    decide(member)
    assert "no one who is in that group" in deployed()


def test_a_guarded_flow_is_reached_by_no_start_trigger_or_retry(member, people):
    child = guarded(member, USE | {"template": {"script": "false"} | ENV})
    with pytest.raises(InvalidError, match="only as a child"):
        start_execution(member, child, {})
    with pytest.raises(InvalidError, match="no trigger can start it"):
        guarded(member, USE, triggers=[{"cron": "0 0 * * *"}])
    root = launch(member, BY_SRE, call("sub", child, needs=["ask"]))
    decide(people[0])
    work_until_idle()
    with pytest.raises(ConflictError, match="is a child"):
        retry_step(member, member.workspace.executions.get(depth=1).name, "deploy")
    retry_step(member, root.name, "sub")
    assert (fresh(root).state, open_request().attempt.n) == ("Waiting", 2)
