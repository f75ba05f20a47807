"""One yes is one run, unless the flow states a `retry`."""

from datetime import timedelta

import pytest
from django.utils import timezone

from executions.actions.backtest import backtest
from executions.actions.control import retry_step, send_event
from executions.approvals.upcoming_steps import consequences
from executions.coordinator import tasks
from executions.coordinator.sweeper import recover
from executions.models import Attempt
from flows.compiled import plan_of
from flows.workspaces.accounts import create_service_account
from flows.workspaces.roles import Role
from tests.executions.by_hand import claim, decide, fresh, launch, open_request, queued, save, work_until_idle
from tests.support.flow_builders import approval, call, event, plain, script


def starts(step="pay"):
    return Attempt.objects.filter(step=step, started_at__isnull=False).count()


def within(member, depth, *steps, **fields):
    """A step that reaches these through that many child flows."""
    for _ in range(depth - 1):
        steps = (call("sub", save(member, *steps)),)
    return call("sub", save(member, *steps), **fields)


@pytest.mark.parametrize(
    ("stated", "runs"), [({}, 1), ({"retry": {"max": 1}}, 2), ({"retry": {"backoff_seconds": 0}}, 3)]
)
@pytest.mark.parametrize("depth", [0, 1, 2])
def test_a_step_behind_an_approval_is_retried_only_as_it_states(member, depth, stated, runs):
    pay = plain("pay", "false", **stated)
    last = within(member, depth, pay) if depth else pay
    root = launch(member, approval(), plain("notice", needs="ask"), last | {"needs": "notice"})
    assert {each.step: each.most_attempts for each in consequences(open_request())[0]}["pay"] == runs
    decide(member)
    work_until_idle()
    assert (fresh(root).state, starts()) == ("Failed", runs)
    assert root.reason.count("It is not tried again, as it is behind an approval") == (runs == 1)


def test_a_step_beside_the_approval_keeps_the_default(member):
    launch(member, approval(), plain("pay", "false"))
    work_until_idle()
    assert starts() == 3


def test_a_crash_does_not_repeat_it_and_the_reason_says_what_is_unknown(member):
    root = launch(member, approval(), plain("pay", needs="ask"))
    decide(member)
    claim(queued()[0], "dies")
    recover()
    assert (fresh(root).state, starts(), "Its outcome is unknown" in root.reason) == ("Failed", 1, True)


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("for_each", [{}, {"for_each": "[1]"}])
@pytest.mark.parametrize(
    ("steps", "stated", "children"),
    [
        ((script("pay"), plain("mail", "false", needs="pay")), {}, 1),
        ((script("pay"), plain("mail", "false", needs="pay")), {"retry": {"max": 1}}, 2),
        ((plain("check", "false"), script("pay", needs="check")), {}, 3),
        ((approval(when="false", optional=True), plain("pay", "false", needs="ask")), {}, 1),
    ],
    ids=["max 0 has started", "a stated retry", "it has not started", "behind the child's own approval"],
)
def test_a_child_is_not_run_again_once_a_step_that_runs_once_has_started(
    member, depth, for_each, steps, stated, children
):
    root = launch(member, within(member, depth, *steps, **stated, **for_each))
    work_until_idle()
    assert (fresh(root).state, root.attempts.count()) == ("Failed", children)
    assert root.reason.count("The child is not run again") == (children == 1 or (depth == 2 and children == 2))
    assert backtest(member, root.flow.name, plan_of(root.version_id), 10).same == 1


@pytest.mark.parametrize("for_each", [{}, {"for_each": "[1]"}])
@pytest.mark.parametrize(
    ("steps", "pays"),
    [
        ((script("pay"), event(needs="pay")), 1),
        ((event(), script("pay", needs="wait", run_on="always")), 1),
        ((plain("pay"), event(needs="pay")), 2),
    ],
    ids=["has started", "is a handler", "may be repeated"],
)
def test_the_same_holds_when_the_call_times_out(member, time_machine, for_each, steps, pays):
    root = launch(member, within(member, 1, *steps, timeout_seconds=60, **for_each))
    work_until_idle()
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    tasks.wake_execution(root.pk)
    work_until_idle()
    assert (starts(), fresh(root).state) == (pays, "Failed" if pays == 1 else "Waiting")
    assert backtest(member, root.flow.name, plan_of(root.version_id), 10).same == (pays == 1)


def test_a_list_runs_again_only_the_items_that_have_not_acted(member):
    steps = plain("check", "[ ${{ inputs.n }} = 1 ]"), script("pay", "false", needs="check")
    child = save(member, *steps, inputs=[{"name": "n"}])
    root = launch(member, call("each", child, for_each="[1, 2]", inputs={"n": "${{ item }}"}))
    work_until_idle()
    assert (starts(), root.attempts.count(), "2 of 2 items failed" in fresh(root).reason) == (1, 3, True)


def failed_after_approval(member, voters, *later, **terms):
    root = launch(member, approval(**terms), *later)
    for voter in voters:
        decide(voter)
    work_until_idle()
    return root


@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize(
    ("terms", "by", "asks"),
    [
        ({}, "editor", False),
        ({"approvers": ["role:admin"]}, "editor", True),
        ({"approvers": ["role:admin"]}, "admin", False),
        ({"quorum": 2}, "admin", True),
        ({"self_approval": False}, "admin", True),
        ({"self_approval": False}, "editor", False),
        ({}, "service", True),
    ],
)
def test_a_persons_retry_asks_again_unless_they_could_have_approved_alone(member, team, depth, terms, by, asks):
    pay = plain("pay", "false")
    approvers = team[: terms.get("quorum", 1)] if "approvers" not in terms else [member]
    step = within(member, depth, pay) if depth else pay
    root = failed_after_approval(member, approvers, step | {"needs": "ask"}, **terms)
    people = {"admin": member, "editor": team[2], "service": create_service_account(member, "robot", Role.EDITOR)}
    retry_step(people[by], root.name, step["id"])
    work_until_idle()
    assert starts() == (1 if asks else 2)
    if asks:
        assert open_request().note.startswith("A step has already run on the last approval")
        for approver in approvers:
            decide(approver)
        work_until_idle()
        assert starts() == 2
        assert backtest(member, root.flow.name, plan_of(root.version_id), 10).same == 1


def test_it_does_not_ask_again_for_a_step_that_never_started(member, team):
    later = script("build", '[ "$SAYSO_ATTEMPT" = 2 ]', needs="wait"), script("pay", needs=["ask", "build"])
    alert = script("alert", needs="pay", run_on="always")
    root = failed_after_approval(member, [member], event(), *later, alert, approvers=["role:admin"])
    send_event(member, root.name, "go", {})
    work_until_idle()
    retry_step(team[0], root.name, "build")
    work_until_idle()
    assert (fresh(root).state, starts()) == ("Succeeded", 1)
