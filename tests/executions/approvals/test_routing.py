"""Groups, computed approvers, exclusion, escalation, reassignment and cover."""

from datetime import timedelta

import pytest
from django.utils import timezone

from executions.actions.access import waiting_for
from executions.actions.asks import Ask, ask
from executions.actions.control import retry_step
from executions.actions.decisions import escalate_approval, reassign_approval, withdraw_vote
from executions.actions.start import start_execution
from executions.approvals.eligibility import who_still_can, why_asked
from executions.approvals.voters import voter_of
from executions.files.paths import flow_folder
from executions.models import Channel, Delivery
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.workspaces.accounts import create_service_account
from flows.workspaces.groups import delete_group, set_group
from flows.workspaces.members import remove_member
from flows.workspaces.models import AuditEntry, User
from flows.workspaces.people import end_cover, set_cover
from flows.workspaces.roles import Role, Scope
from flows.workspaces.tokens import issue_token
from tests.executions.by_hand import cover, decide, fresh, launch, open_request, save, work_until_idle
from tests.support.flow_builders import approval, event, script

WHO = "user:${{ inputs.who }}"


def asking(member, who, *steps, **terms):
    flow = save(member, approval(**terms), *steps, inputs=[{"name": "who"}])
    return start_execution(member, flow, {"who": who})


def can_approve(step="ask"):
    return {each.user.username for each in who_still_can(open_request(step))}


def why(person):
    return why_asked(voter_of(person), open_request())


def audited(action):
    return AuditEntry.objects.filter(action=action).latest("number").detail


def test_a_group_is_read_when_deciding_and_leaving_it_lapses_a_vote(member, people):
    ana, ben, cy = people
    set_group(member, "sre", ["ana", "ben"])
    execution = launch(member, approval(approvers=["group:sre"], quorum=2))
    with pytest.raises(ForbiddenError, match="Only someone in the group sre"):
        decide(member)
    assert why(ana) == "You are in the group sre."
    decide(ana)
    set_group(member, "sre", ["ben", "cy"])
    assert audited("group.set") == '{"added": ["cy"], "removed": ["ana"]}'
    assert (open_request().votes.get().lapsed, len(waiting_for(cy, 9))) == (True, 1)
    decide(ben)
    decide(cy)
    assert fresh(execution).steps["ask"]["outputs"]["decided_by"] == "ben,cy"


def test_a_group_that_is_made_again_revives_no_vote_and_no_member(member, people):
    set_group(member, "sre", ["ana", "ben"])
    launch(member, approval(approvers=["group:sre"], quorum=2))
    decide(people[0])
    delete_group(member, "sre")
    set_group(member, "sre", None)
    assert (open_request().votes.get().lapsed, can_approve()) == (True, set())


def test_a_group_holds_only_the_workspaces_people(member, people):
    for name in ("nobody", create_service_account(member, "ci", Role.EDITOR).user.username):
        with pytest.raises(InvalidError, match="not a person in this workspace"):
            set_group(member, "sre", ["ana", name])
    assert not member.workspace.groups.exists()


@pytest.mark.parametrize("value", ["ana", " Ana\n", "ANA@example.com"])
def test_a_value_names_one_person_by_username_or_verified_email(member, people, value):
    User.objects.filter(username="ana").update(email="ana@example.com")
    # A username that only looks like that email.
    User.objects.filter(username="ben").update(username="ana@example.com")
    asking(member, value, approvers=[WHO])
    assert (open_request().approvers, why(people[0])) == (["user:ana"], "The flow chose you as it ran.")


@pytest.mark.parametrize("value", ["", "stranger", "ana,ben", 'ana", "role:viewer', "role:admin", "user:ana", "cy"])
def test_computed_approvers_that_come_to_nobody_fail_the_step(member, people, value):
    set_group(member, "managers", ["ana", "ben"])
    execution = asking(member, value, approvers=[WHO], within=["group:managers"])
    assert (execution.state, "Nobody can approve" in execution.reason) == ("Failed", True)
    assert not member.workspace.approvals.exists()


@pytest.mark.parametrize("terms", [{"exclude": ["user:owner"]}, {"self_approval": False}])
def test_or_escalate_at_once(member, people, terms):
    levels = [{"after_seconds": 600 * n, "to": [name]} for n, name in enumerate(("user:ana", "user:ben"), 1)]
    asking(member, "owner", approvers=[WHO], escalate=levels, **terms)
    assert (can_approve(), [level["to"] for level in open_request().escalations]) == ({"ana"}, [["user:ben"]])


def test_a_computed_approver_must_stay_within(member, people):
    set_group(member, "managers", ["ana", "ben"])
    asking(member, "ana", approvers=[WHO], within=["group:managers"])
    set_group(member, "managers", ["ben"])
    with pytest.raises(ForbiddenError, match="no longer are"):
        decide(people[0])
    assert (waiting_for(people[0], 9), can_approve()) == ([], set())


def test_everyone_who_gave_an_earlier_approval_can_be_excluded(member, team):
    second = approval("again", needs=["ask"], exclude=["user:${{ steps.ask.outputs.decided_by }}"])
    launch(member, approval(quorum=2), second)
    decide(team[0])
    decide(team[1])
    assert (can_approve("again"), waiting_for(team[0], 9)) == ({"owner", "third"}, [])
    with pytest.raises(ForbiddenError, match="excludes you"):
        decide(team[1], "deny", step="again")


def test_a_retry_lets_nobody_stand_for_both_of_two_approvals(member, team):
    second = approval("again", needs=["ask"], exclude=["user:${{ steps.ask.outputs.decided_by }}"])
    execution = launch(member, approval(), second, script("pay", "false", needs=["again"]))
    decide(team[0])
    decide(team[1], step="again")
    work_until_idle()
    retry_step(team[1], execution.name, "pay")
    decide(team[1])
    assert can_approve("again") == {"owner", "first", "third"}


def test_nor_does_one_that_asks_only_the_first_again(member, team, time_machine):
    second = approval("again", needs=["ask"], exclude=["user:${{ steps.ask.outputs.decided_by }}"])
    execution = launch(member, approval(wait_seconds=60), second, event(needs=["again"], timeout_seconds=60))
    decide(team[0])
    decide(team[1], step="again")
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    retry_step(team[1], execution.name, "wait")
    assert can_approve() == {"owner", "first", "third"}


def test_no_change_of_email_lifts_an_exclusion(member, team):
    User.objects.filter(username="first").update(email="dev@example.com")
    asking(member, "Dev <DEV@example.com>", exclude=[WHO])
    User.objects.filter(username="first").update(email="")
    User.objects.filter(username="second").update(email="dev@example.com")
    assert can_approve() == {"owner", "third"}


@pytest.mark.parametrize("value", ["First", " @first ", "Stranger, first"])
def test_an_excluded_name_is_known_however_it_is_spelt(member, team, value):
    asking(member, value, exclude=[WHO])
    assert (can_approve(), open_request().note) == ({"owner", "second", "third"}, "")


@pytest.mark.parametrize(("value", "entry"), [("", WHO), (" , ", WHO), ("first\u200b", WHO), ("", "group:absent")])
def test_an_exclusion_that_names_nothing_fails_the_step(member, team, value, entry):
    execution = asking(member, value, exclude=[entry])
    assert (execution.state, "`exclude`" in execution.reason) == ("Failed", True)
    assert not member.workspace.approvals.exists()


def test_approvers_are_told_of_an_excluded_name_that_is_no_members(member, team):
    asking(member, "", exclude=["user:${{ inputs.who || 'nobody' }}"])
    assert "It excludes 'nobody', but no member" in open_request().note


def test_a_skipped_approval_has_nobody_to_exclude(member, team):
    first = approval("first", optional=True, when="${{ inputs.who == 'all' }}")
    asking(member, "", first, needs=["first"], exclude=["user:${{ steps.first.outputs.decided_by }}"])
    assert (len(can_approve()), why(member)) == (4, "You are an editor or admin.")


def test_the_inbox_looks_past_a_page_of_requests_that_exclude_its_reader(member, team):
    flow = save(member, approval(approvers=["role:editor", "role:viewer"], exclude=[WHO]), inputs=[{"name": "who"}])
    for who in ("first", "first", "first", "second", "first", "second", "second"):
        start_execution(member, flow, {"who": who})
    ids = list(member.workspace.approvals.order_by("pk").values_list("pk", flat=True))
    assert waiting_for(team[0], 2) == [ids[3], ids[5]]


def test_an_escalation_keeps_the_votes_and_tells_once(member, people, time_machine):
    ana, _, cy = people
    Channel.objects.create(workspace=member.workspace, name="all", topics=["approval_requested"])
    later = [{"after_seconds": 60, "to": ["user:cy"]}]
    execution = launch(member, approval(approvers=["user:ana", "user:ben"], quorum=2, escalate=later))
    decide(ana)
    escalate_approval(open_request().pk)
    assert waiting_for(cy, 9) == []
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    for _ in range(2):
        escalate_approval(open_request().pk)
    assert (waiting_for(cy, 9), why(cy)) == ([open_request().pk], "It was escalated to you.")
    assert [each.body.startswith("Escalated to") for each in Delivery.objects.order_by("pk")] == [False, True]
    decide(cy)
    assert fresh(execution).steps["ask"]["outputs"]["decided_by"] == "ana,cy"


def test_a_replaced_request_keeps_its_approvers_and_its_clock(member, people):
    terms = {"approvers": [WHO], "escalate": [{"after_seconds": 600, "to": ["user:ben"]}], "exclude": ["user:cy"]}
    execution = asking(member, "ana", script("plan", "echo 1 > plan"), needs=["plan"], files=["plan"], **terms)
    work_until_idle()
    old = open_request()
    (flow_folder(execution) / "plan").write_text("2")
    with pytest.raises(ConflictError, match="replacement"):
        decide(people[0])
    new = open_request()
    assert (new != old, new.approvers, new.excluded, new.due_at) == (True, ["user:ana"], ["user:cy"], old.due_at)


def test_only_a_request_that_too_few_can_approve_is_reassigned(member, people):
    execution = launch(member, approval(approvers=["user:ana"], exclude=["user:cy"], self_approval=False))
    name = open_request().name
    with pytest.raises(ConflictError, match="too few"):
        reassign_approval(member, name, ["user:ben"])
    remove_member(member, "ana")
    for barred in ("user:cy", "user:owner", "group:absent"):
        with pytest.raises(InvalidError, match="None of these"):
            reassign_approval(member, name, [barred])
    reassign_approval(member, name, ["user:ben"])
    assert (open_request().approvers, audited("approval.reassign")) == (
        ["user:ana", "user:ben"],
        '{"to": ["user:ben"]}',
    )
    decide(people[1])
    assert fresh(execution).state == "Succeeded"


def test_a_delegate_decides_and_the_record_shows_both(member, people):
    ana, ben, cy = people
    execution = launch(member, approval(approvers=["user:ana"]))
    cover(ana, ben)
    cover(ben, cy)
    assert (can_approve(), why(ben), len(waiting_for(ben, 9))) == ({"ana", "ben"}, "You cover for ana.", 1)
    decide(ben)
    step = fresh(execution).steps["ask"]
    assert (step["reason"], step["outputs"]["decided_by"]) == ("Approved by ben for ana.", "ben")
    assert '"on_behalf_of": "ana"' in audited("approval.approve")


def test_cover_lends_no_role_and_no_group(member, people):
    set_group(member, "sre", ["owner"])
    cover(member, people[0])
    launch(member, approval(approvers=["role:admin", "group:sre"]))
    assert can_approve() == {"owner"}


def test_one_person_is_one_vote_and_so_is_one_seat(member, people):
    ana, ben, cy = people
    cover(ana, cy)
    cover(ben, cy)
    launch(member, approval(approvers=["user:ana", "user:ben"], quorum=2))
    decide(cy)
    for voter, words in ((cy, "You have"), (ana, "Your delegate has")):
        with pytest.raises(ConflictError, match=words):
            decide(voter)
    assert (can_approve(), waiting_for(ana, 9)) == ({"ben"}, [])
    withdraw_vote(ana, open_request().name)
    assert can_approve() == {"ana", "ben", "cy"}


def test_a_vote_outlasts_a_cover_that_ran_out_but_not_one_that_was_ended(member, people, time_machine):
    ana, _, cy = people
    cover(ana, cy)
    launch(member, approval(approvers=["user:ana", "user:ben"], quorum=2))
    decide(cy)
    time_machine.move_to(timezone.now() + timedelta(hours=2))
    escalate_approval(open_request().pk)
    assert can_approve() == {"ben"}
    end_cover(ana, "ana")
    assert can_approve() == {"ana", "ben"}


def test_cover_is_set_by_the_person_or_an_admin_for_a_time_to_come(member, people):
    soon = timezone.now() + timedelta(hours=1)
    with pytest.raises(ForbiddenError, match="Only ana or an admin"):
        set_cover(people[1], "ana", "ben", soon)
    for to, until in (("ana", soon), ("ben", timezone.now()), ("ben", soon + timedelta(days=400))):
        with pytest.raises(InvalidError):
            set_cover(member, "ana", to, until)
    assert set_cover(member, "ana", "ben", soon).delegate == people[1]


def asked(member, **terms):
    return ask(member, Ask("Go?", {}, {}, {}, terms))


def test_an_ask_goes_to_its_tokens_groups_with_exclusion_and_escalation(member, people, time_machine):
    set_group(member, "sre", ["ana", "ben"])
    member.token, _ = issue_token(member.user, "agent", scope=Scope.ASK, approvers=["group:sre", "user:cy"])
    asked(member, approvers=["group:sre"], exclude=["user:ana"], escalate=[{"after_seconds": 5, "to": ["user:cy"]}])
    assert can_approve() == {"ben"}
    time_machine.move_to(timezone.now() + timedelta(seconds=6))
    decide(people[2])


@pytest.mark.parametrize(
    "terms",
    [{"approvers": [WHO]}, {"exclude": [WHO]}, {"escalate": [{"after_seconds": 1, "to": ["user:${{ vars.X }}"]}]}],
)
def test_an_ask_computes_no_names(member, terms):
    with pytest.raises(InvalidError, match="is not an approver"):
        asked(member, **terms)


def test_no_token_of_the_asker_decides_through_cover_or_reassigns(member, people):
    request = asked(member, approvers=["user:ana"])
    cover(people[0], member)
    member.token, _ = issue_token(member.user, "agent")
    with pytest.raises(ForbiddenError, match="No token can decide"):
        decide(member)
    with pytest.raises(ForbiddenError, match="No token can reassign"):
        reassign_approval(member, request.name, ["user:ben"])
    assert waiting_for(member, 9) == []
    member.token = None
    decide(member)
