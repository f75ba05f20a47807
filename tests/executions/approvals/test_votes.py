"""Quorum, self-approval, forms and requests for changes."""

from datetime import timedelta

import pytest
from django.utils import timezone

from executions.actions.access import waiting_for
from executions.actions.control import retry_step
from executions.actions.decisions import withdraw_vote
from executions.approvals.eligibility import who_still_can
from executions.approvals.upcoming_steps import consequences
from executions.files.paths import flow_folder
from executions.models import Approval
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.definitions.versions import save_version
from flows.workspaces.members import remove_member, set_role
from flows.workspaces.models import AuditEntry
from flows.workspaces.roles import Role
from tests.executions.by_hand import decide, deliver_wakeups, fresh, launch, open_request, save, work_until_idle
from tests.support.flow_builders import agent, approval, call, script

FORM = [{"name": "region", "required": True, "choices": ["eu", "us"]}, {"name": "share", "default": "10"}]


def outputs_of(execution):
    return fresh(execution).steps["ask"]["outputs"]


def test_a_quorum_takes_different_people_and_leaves_each_ones_inbox(member, team):
    first, second, _ = team
    execution = launch(member, approval(quorum=2))
    decide(second, comment="Fine by me.")
    with pytest.raises(ConflictError, match="already approved"):
        decide(second)
    assert (fresh(execution).state, waiting_for(second, 9), len(waiting_for(first, 9))) == ("Waiting", [], 1)
    assert {each.user.username for each in who_still_can(open_request())} == {"owner", "first", "third"}
    decide(first, comment="Go.")
    assert (outputs_of(execution), waiting_for(member, 9)) == ({"decided_by": "second,first", "comment": "Go."}, [])
    decisions = AuditEntry.objects.filter(action="approval.approve").order_by("number")
    assert [entry.actor for entry in decisions] == ["second", "first"]


def test_one_denial_outweighs_any_approvals(member, team):
    execution = launch(member, approval(quorum=3))
    decide(team[0])
    decide(team[1])
    decide(team[2], "deny")
    assert fresh(execution).reason == "Step 'ask' failed. Denied by third."


def test_the_starter_of_the_root_cannot_approve_in_a_child_but_can_deny(member):
    root = launch(member, call("sub", save(member, approval(self_approval=False))))
    deliver_wakeups()
    with pytest.raises(ForbiddenError, match="someone else"):
        decide(member)
    assert waiting_for(member, 9) == []
    decide(member, "deny")
    deliver_wakeups()
    assert fresh(root).state == "Failed"


def test_a_barred_starter_cannot_wipe_votes_by_sending_the_work_back(member, team):
    launch(member, script("a"), approval(needs=["a"], restart_from="a", quorum=2, self_approval=False))
    work_until_idle()
    decide(team[0])
    with pytest.raises(ForbiddenError, match="only deny"):
        decide(member, "request_changes", comment="Again.")
    assert open_request().votes.count() == 1


def test_a_withdrawn_vote_counts_for_nothing_and_binds_no_values(member, team):
    first, second, third = team
    execution = launch(member, approval(fields=FORM, quorum=2))
    name = open_request().name
    decide(first, fields={"region": "eu"})
    with pytest.raises(ConflictError, match="no vote"):
        withdraw_vote(second, name)
    withdraw_vote(first, name)
    assert execution.journal.latest("seq").reason == "first withdrew their approval: 0 of 2."
    assert AuditEntry.objects.get(action="approval.withdraw").actor == "first"

    decide(second, fields={"region": "us"})
    assert (fresh(execution).state, len(waiting_for(first, 9))) == ("Waiting", 1)
    decide(third, fields={"region": "us"})
    with pytest.raises(ConflictError, match="no longer open"):
        withdraw_vote(second, name)
    assert outputs_of(execution)["decided_by"] == "second,third"


@pytest.mark.parametrize("blanks", [" ", "\t\n", "\u00a0\u3000"])
def test_blanks_do_not_fill_a_required_field(member, blanks):
    execution = launch(member, approval(fields=[{"name": "ticket", "required": True}, {"name": "remark"}]))
    with pytest.raises(InvalidError, match="'ticket' is required"):
        decide(member, fields={"ticket": blanks})
    decide(member, fields={"ticket": " 7 ", "remark": blanks})
    assert (outputs_of(execution)["ticket"], outputs_of(execution)["remark"]) == (" 7 ", blanks)


def test_a_service_account_decides_nothing(member, team):
    launch(member, approval())
    team[0].user.is_service = True
    team[0].user.save()
    for verdict in ("approve", "deny"):
        with pytest.raises(ForbiddenError, match="service account"):
            decide(team[0], verdict)
    assert waiting_for(team[0], 9) == []


@pytest.mark.parametrize("leaves", [True, False])
def test_the_open_vote_of_someone_who_is_no_longer_an_approver_lapses_for_good(member, team, leaves):
    first, second, third = team
    execution = launch(member, approval(quorum=2))
    decide(first)
    if leaves:
        remove_member(member, "first")
    else:
        set_role(member.workspace, first.user, Role.VIEWER, by=member.user)
    assert "first has lapsed" in execution.journal.latest("seq").reason
    set_role(member.workspace, first.user, Role.EDITOR, by=member.user)
    decide(second)
    assert fresh(execution).state == "Waiting"
    decide(third)
    assert outputs_of(execution)["decided_by"] == "second,third"


def test_a_promotion_keeps_a_vote(member, team):
    launch(member, approval(quorum=2))
    decide(team[0])
    set_role(member.workspace, team[0].user, Role.ADMIN, by=member.user)
    assert not open_request().votes.get().lapsed


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "needs the field 'region'"),
        ({"region": "mars"}, "must be one of: eu, us"),
        ({"region": "eu", "shares": "5"}, "Did you mean 'share'"),
        ({"region": "eu", "share": "x" * 4096}, "4 KiB"),
    ],
)
def test_a_form_is_checked_on_approving(member, fields, cause):
    launch(member, approval(fields=FORM))
    with pytest.raises(InvalidError, match=cause):
        decide(member, fields=fields)
    assert not open_request().votes.exists()
    decide(member, "deny", fields=fields)


def test_a_quorum_approves_one_set_of_values(member, team):
    execution = launch(member, approval(fields=FORM, quorum=2))
    decide(team[0], fields={"region": "eu"})
    with pytest.raises(ConflictError, match="first approved with region as 'eu'"):
        decide(team[1], fields={"region": "us"})
    decide(team[1], fields={"region": "eu", "share": "10"})
    assert outputs_of(execution) == {"region": "eu", "share": "10", "decided_by": "first,second", "comment": ""}


def test_a_request_for_changes_reaches_the_agent_and_earlier_votes_do_not_carry_over(member, team):
    save_version(member, "Agent", "metadata: {name: parrot}\nspec: {command: cat}\n")
    steps = agent("write", "parrot", "Write it."), approval(needs=["write"], restart_from="write", quorum=2)
    execution = launch(member, *steps)
    work_until_idle()
    decide(team[0])
    with pytest.raises(InvalidError, match="what should change"):
        decide(team[1], "request_changes", comment=" ")
    decide(team[1], "request_changes", comment="Less ${{ execution.name }} and /flow.")
    work_until_idle()

    answer = (flow_folder(execution) / "write/answer.md").read_text()
    assert answer == "Write it.\n\nFeedback on your earlier work:\n\nLess ${{ execution.name }} and /flow."
    assert [each.state for each in Approval.objects.order_by("pk")] == ["ChangesRequested", "Pending"]
    decide(team[1])
    assert fresh(execution).state == "Waiting"


def test_changes_can_be_asked_only_where_the_flow_says_where_to(member):
    launch(member, script("a"), approval())
    with pytest.raises(ConflictError, match="restart_from"):
        decide(member, "request_changes", comment="Again.")


def test_an_approval_asked_again_cannot_change_values_that_a_kept_step_acted_on(member, time_machine):
    steps = script("render", needs=["ask"]), script("apply", '[ "$SAYSO_ATTEMPT" = 2 ]', needs=["render"])
    execution = launch(member, approval(fields=FORM, wait_seconds=60), *steps)
    decide(member, fields={"region": "eu"})
    work_until_idle()
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    retry_step(member, execution.name, "apply")

    assert [each.step for each in consequences(open_request())[0]] == ["apply"]
    with pytest.raises(ConflictError, match="Step 'render' has acted on that"):
        decide(member, fields={"region": "us"})
    decide(member, fields={"region": "eu"})
    work_until_idle()
    assert fresh(execution).state == "Succeeded"
