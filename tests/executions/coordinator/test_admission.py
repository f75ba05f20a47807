"""`concurrency`, with every message lost but those that a test delivers."""

from datetime import timedelta

import pytest
from django.utils import timezone

from console.presenters.executions import whole
from executions.actions.control import cancel_execution, retry_step
from executions.actions.decisions import Decision, decide_approval
from executions.actions.start import start_execution
from executions.coordinator import tasks
from executions.coordinator.sweeper import sweep
from executions.models import Approval, Attempt, Execution, QueueEntry, QueueLock
from executions.runtime.dispatch import Task, senders
from tests.executions.by_hand import deliver_wakeups, fresh, launch, save
from tests.support.flow_builders import approval, call, script


@pytest.fixture
def swept(django_capture_on_commit_callbacks):
    """Lets the sweeper mend the queues, and gives the states of some executions."""

    def send(task, row_id):
        if task is Task.ADMIT_NEXT:
            tasks.admit_next(row_id)

    def states(*executions):
        with django_capture_on_commit_callbacks(execute=True):
            sweep()
        return [fresh(execution).state for execution in executions]

    senders.append(send)
    yield states
    senders.remove(send)


def starter(member, *steps, limit=1, **spec):
    concurrency = {"key": "${{ inputs.env }}", "limit": limit}
    flow = save(member, *steps or [approval()], inputs=[{"name": "env"}], concurrency=concurrency, **spec)
    return lambda env="prod": start_execution(member, flow, {"env": env})


def answer(member, execution, verdict="approve"):
    decide_approval(member, Approval.objects.get(state="Pending", attempt__execution=execution).name, Decision(verdict))


def test_each_key_admits_up_to_its_limit_in_order(member, swept):
    start = starter(member, limit=2)
    started = [start(), start(), start(), start(), start("test")]
    assert swept(*started) == ["Waiting", "Waiting", "Pending", "Pending", "Waiting"]
    assert started[3].reason == "Queued: the flow runs 2 at a time for 'prod'."
    queue = {
        "key": "prod",
        "limit": 2,
        "place": 2,
        "behind": started[2].name,
        "holders": [each.name for each in started[:2]],
    }
    assert whole(started[3].pk).queue.model_dump() == queue
    answer(member, started[1])
    assert swept(*started[:4]) == ["Waiting", "Succeeded", "Waiting", "Pending"]


def test_a_cancelled_execution_leaves_the_queue_and_nothing_behind(member, swept):
    start = starter(member)
    first, second, third = start(), start(), start()
    swept()
    cancel_execution(member, second.name)
    assert swept(first, second, third) == ["Waiting", "Cancelled", "Pending"]
    cancel_execution(member, first.name)
    assert swept(third) == ["Waiting"]
    answer(member, third)
    swept()
    assert (QueueEntry.objects.count(), QueueLock.objects.count(), second.attempts.count()) == (0, 0, 0)


def test_a_retry_goes_to_the_back_and_the_deadline_starts_on_admission(member, swept):
    start = starter(member, timeout_seconds=600)
    first, second, third = start(), start(), start()
    swept()
    answer(member, first, "deny")
    retry_step(member, first.name, "ask")
    assert swept(first, second, third) == ["Pending", "Waiting", "Pending"]
    assert (first.deadline, third.deadline, third.started_at) == (None, None, None)
    answer(member, second)
    assert swept(first, third) == ["Pending", "Waiting"]
    assert (third.deadline - third.started_at).total_seconds() == 600


def test_a_queue_entry_that_shows_up_late_does_not_pass_the_limit(member, swept):
    """As with several processes, where ids are not committed in their order."""
    start = starter(member)
    slow, quick = start(), start()
    unseen = QueueEntry.objects.get(execution=slow)
    QueueEntry.objects.filter(pk=unseen.pk).delete()
    swept()
    unseen.save()
    assert swept(slow, quick) == ["Pending", "Waiting"]


def test_the_next_waits_until_a_stopped_program_has_gone(member, swept):
    start = starter(member, call("sub", save(member, script("deploy"))))
    first, second = start(), start()
    swept()
    deliver_wakeups()
    deploying = Attempt.objects.filter(step="deploy")
    deploying.update(state="Running", lease_token="held", lease_until=timezone.now() + timedelta(minutes=1))
    cancel_execution(member, first.name)
    deliver_wakeups()
    assert swept(second) == ["Pending"]
    deploying.update(lease_until=None)
    assert swept(second) == ["Running"]


def test_children_and_roots_share_one_queue(member, swept):
    child = save(member, approval(), concurrency={"limit": 1})
    first = start_execution(member, child, {})
    root = launch(member, call("each", child, for_each="[1, 2]"))
    deliver_wakeups()
    second, third = Execution.objects.filter(depth=1).order_by("pk")
    assert swept(first, second, third) == ["Waiting", "Pending", "Pending"]
    answer(member, first)
    assert swept(second, third) == ["Waiting", "Pending"]
    answer(member, second)
    assert swept(third) == ["Waiting"]
    answer(member, third)
    deliver_wakeups()
    assert fresh(root).state == "Succeeded"


def settle(swept):
    for _ in range(4):
        deliver_wakeups()
        swept()
    deliver_wakeups()


def test_a_flow_that_reaches_an_earlier_version_of_itself_lends_its_place(member, swept):
    name = save(member, approval(), concurrency={"limit": 1})
    between = save(member, call("old", name, version=1))
    first, second = (launch(member, call("sub", between), name=name, concurrency={"limit": 1}) for _ in "12")
    settle(swept)
    assert swept(first, second) == ["Waiting", "Pending"]
    answer(member, Execution.objects.get(depth=2))
    settle(swept)
    assert swept(first, second) == ["Succeeded", "Waiting"]


@pytest.mark.parametrize(("limit", "states"), [(1, ["Succeeded", "Failed"]), (2, ["Succeeded", "Succeeded"])])
def test_flows_that_wait_for_each_others_queue_entries_do_not_wait_for_ever(member, swept, limit, states):
    spec = {"concurrency": {"limit": limit}}
    names = [save(member, script("a", when="false"), **spec) for _ in "12"]
    calls = [call("other", name, version=1, needs="ask") for name in reversed(names)]
    roots = [launch(member, approval(), step, name=name, **spec) for name, step in zip(names, calls, strict=True)]
    swept()
    for root in roots:
        answer(member, root)
    settle(swept)
    assert swept(*roots) == states
    assert ("Its turn would never come" in roots[1].reason) == (limit == 1)


def test_a_retried_child_leaves_its_queue_entry_to_the_last_ones_handler(member, swept, time_machine):
    deploy = save(member, approval(), concurrency={"limit": 1})
    between = approval("confirm", needs="work", run_on="always")
    child = save(member, call("work", deploy), between, call("undo", deploy, needs="confirm", run_on="always"))
    root = launch(member, call("sub", child, timeout_seconds=60, retry={"max": 1}))
    settle(swept)
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    tasks.wake_execution(root.pk)
    settle(swept)
    answer(member, root.attempts.get(n=1).children.get())
    settle(swept)
    assert QueueEntry.objects.get(standing="holding").execution.parent_attempt.step == "undo"
