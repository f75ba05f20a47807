"""Parents and children, while their messages to each other are late."""

from datetime import timedelta

import pytest
from django.utils import timezone

from executions.actions.backtest import backtest
from executions.actions.control import cancel_execution, send_event
from executions.actions.decisions import Decision, decide_approval
from executions.actions.deletion import delete_execution
from executions.coordinator import tasks
from executions.models import Approval, Attempt, Execution, QueueEntry
from flows.base.errors import ConflictError
from flows.compiled import plan_of
from tests.executions.by_hand import decide, deliver_wakeups, fresh, launch, queued, run_attempt, save, work_until_idle
from tests.support.flow_builders import approval, call, event, plain, script


def launch_three_deep(member, *steps):
    root = launch(member, call("sub", save(member, call("sub", save(member, *steps)))))
    deliver_wakeups()
    return root


def test_a_few_children_begin_in_their_parents_commit_and_the_rest_when_woken(member):
    child = save(member, event())
    root = launch(member, *(call(f"sub{n}", child) for n in range(6)))
    children = Execution.objects.filter(depth=1).order_by("pk").values_list("state", flat=True)
    assert list(children.all()) == ["Waiting"] * 4 + ["Pending"] * 2
    deliver_wakeups()
    assert (list(children.all()), fresh(root).state) == (["Waiting"] * 6, "Waiting")


def test_children_join_their_queue_in_the_order_in_which_they_were_made(member):
    other, limited = save(member, event()), save(member, event(), concurrency={"limit": 1})
    items = call("each", limited, for_each="[1, 2, 3, 4, 5, 6, 7, 8]", max_parallel=8)
    launch(member, call("a", other), call("b", other), items)
    deliver_wakeups()
    joined = list(QueueEntry.objects.order_by("pk").values_list("execution", flat=True))
    assert (len(joined), joined) == (8, sorted(joined))


def test_a_fault_in_a_childs_first_transition_leaves_its_parents_decision_standing(member, at, caplog):
    root = launch(member, approval(), call("sub", save(member, script("a")), needs=["ask"]))
    at("child: begun", lambda: 1 / 0)
    decide(member)
    child = Execution.objects.get(depth=1)
    assert (Approval.objects.get().state, child.state, queued()) == ("Approved", "Pending", [])
    assert f"{child.name} could not begin" in caplog.text
    work_until_idle()
    assert fresh(root).state == "Succeeded"


def test_a_child_whose_call_is_stopped_in_the_commit_that_made_it_starts_nothing(member):
    refusing = save(member, script("a"), inputs=[{"name": "env", "choices": ["test"]}])
    calls = call("good", save(member, script("deploy"))), call("bad", refusing, inputs={"env": "moon"})
    root = launch(member, *calls, on_failure="stop")
    assert (root.state, Execution.objects.get(depth=1).state, queued()) == ("Failed", "Cancelled", [])


def test_a_grandchild_starts_nothing_once_the_root_is_cancelled(member):
    root = launch_three_deep(member, script("deploy"))
    [attempt] = queued()
    cancel_execution(member, root.name)
    run_attempt(attempt.pk)
    assert (fresh(attempt).state, attempt.started_at) == ("Cancelled", None)


def test_a_grandchilds_approval_cannot_be_given_once_the_root_is_cancelled(member):
    root = launch_three_deep(member, approval())
    assert fresh(root).state == "Waiting"
    cancel_execution(member, root.name)
    with pytest.raises(ConflictError, match="already cancelled"):
        decide_approval(member, Approval.objects.get().name, Decision("approve"))
    deliver_wakeups()
    assert set(Execution.objects.values_list("state", flat=True)) == {"Cancelled"}


def test_a_denial_at_any_depth_is_not_asked_again_by_a_retry(member):
    root = launch_three_deep(member, approval())
    decide_approval(member, Approval.objects.get().name, Decision("deny", "Not today."))
    deliver_wakeups()
    assert (fresh(root).state, Execution.objects.count()) == ("Failed", 3)
    assert root.reason.endswith("Denied by owner: Not today.")


def test_a_failed_child_is_retried_as_a_new_execution(member):
    root = launch(member, call("sub", save(member, plain("a", "false"))))
    work_until_idle()
    assert fresh(root).state == "Failed"
    assert len({attempt.children.get().name for attempt in root.attempts.all()}) == 3


def test_a_child_that_refuses_its_inputs_fails_the_step_at_once(member):
    child = save(member, script("a"), inputs=[{"name": "env", "choices": ["test", "prod"]}])
    root = launch(member, call("sub", child, inputs={"env": "moon"}))
    assert (root.state, root.attempts.count()) == ("Failed", 1)
    assert "must be one of: test, prod" in root.reason


def cleaning_up(member, first=None):
    """A flow that waits, with a handler of each sort."""
    handlers = plain("alert", needs="work", run_on="failure"), plain("unlock", needs="work", run_on="always")
    return save(member, first or event("work"), *handlers)


def time_passes(time_machine, root, seconds=61):
    time_machine.move_to(timezone.now() + timedelta(seconds=seconds))
    tasks.wake_execution(root.pk)


def states_in(flow):
    return [
        {id: step["state"] for id, step in each.steps.items()} for each in Execution.objects.filter(flow__name=flow)
    ]


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize(
    ("own", "spec", "alert"),
    [({"timeout_seconds": 60}, {}, "Succeeded"), ({}, {"timeout_seconds": 60}, "Succeeded"), ({}, {}, "Skipped")],
    ids=["the step times out", "the flow times out", "a sibling fails"],
)
def test_a_childs_handlers_run_as_they_would_inline(member, time_machine, depth, own, spec, alert):
    child = cleaning_up(member)
    called = child if depth == 1 else save(member, call("sub", child))
    sibling = event("other", "never", timeout_seconds=3600 if own or spec else 60)
    root = launch(member, call("sub", called, retry={"max": 0}, **own), sibling, **spec)
    deliver_wakeups()
    time_passes(time_machine, root)
    work_until_idle()
    assert states_in(child) == [{"work": "Cancelled", "alert": alert, "unlock": "Succeeded"}]
    ended = Execution.objects.get(flow__name=child)
    assert (fresh(root).state, ended.state, "no longer waits for it" in ended.reason) == ("Failed", "Cancelled", True)
    assert backtest(member, child, plan_of(ended.version_id), 10).same == 1


def test_a_handler_that_is_a_child_flow_outlives_the_caller_above(member, time_machine):
    inner = save(member, script("unlock"))
    middle = save(member, event("work"), call("tidy", inner, needs="work", run_on="always"))
    root = launch(member, call("sub", middle, timeout_seconds=60, retry={"max": 0}))
    deliver_wakeups()
    time_passes(time_machine, root)
    work_until_idle()
    assert states_in(inner) == [{"unlock": "Succeeded"}]


@pytest.mark.parametrize("abandoned_first", [False, True])
def test_only_a_persons_cancel_skips_them(member, time_machine, abandoned_first):
    child = cleaning_up(member)
    root = launch(member, call("sub", child, timeout_seconds=60), event(), on_failure="continue")
    deliver_wakeups()
    if abandoned_first:
        time_passes(time_machine, root)
        deliver_wakeups()
    cancel_execution(member, root.name)
    work_until_idle()
    assert {state for steps in states_in(child) for state in steps.values()} == {"Cancelled"}


def test_the_callers_handlers_and_retries_wait_for_the_childs_handlers(member, time_machine):
    child = save(
        member, plain("lock"), event("work", needs="lock"), event("unlock", "done", needs="work", run_on="always")
    )
    root = launch(member, call("sub", child, timeout_seconds=60))
    work_until_idle()
    time_passes(time_machine, root)
    deliver_wakeups()
    [second_lock] = queued()
    run_attempt(second_lock.pk)
    assert fresh(second_lock).state == "Pending"
    send_event(member, root.attempts.get(n=1).name, "done", {})
    work_until_idle()
    assert fresh(second_lock).state == "Succeeded"


def test_the_callers_time_limit_bounds_the_childs_handlers(member, time_machine):
    child = save(member, event("work"), event("hangs", "never", needs="work", run_on="always"))
    root = launch(member, call("sub", child), timeout_seconds=60)
    deliver_wakeups()
    time_passes(time_machine, root)
    deliver_wakeups()
    ending = Execution.objects.get(flow__name=child)
    assert ending.state == "Waiting"
    time_passes(time_machine, ending)
    assert (fresh(ending).state, Attempt.objects.get(step="hangs").state) == ("Cancelled", "Cancelled")


def test_a_child_that_outlasts_its_caller_is_named_as_what_keeps_it_from_being_deleted(member):
    child = save(member, event(), event("tidy", needs="wait", run_on="always"))
    root = launch(member, call("sub", child), script("bad", "false"))
    work_until_idle()
    left = Execution.objects.get(depth=1)
    with pytest.raises(ConflictError, match=f"{left.name} is still under way. Cancel it"):
        delete_execution(member, root.name)
    cancel_execution(member, left.name)
    delete_execution(member, root.name)
    assert not Execution.objects.exists()
