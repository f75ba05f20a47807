"""Leases and fencing, and what the sweeper mends."""

from datetime import timedelta

import pytest
from django.utils import timezone

from executions.actions.control import cancel_execution, retry_step
from executions.coordinator import tasks
from executions.coordinator.attempts import renew_leases
from executions.coordinator.lost import give_up_lapsed
from executions.coordinator.sweeper import PATIENCE, recover, sweep
from executions.engine.result import Failure, Success
from executions.files.paths import flow_folder
from executions.models import Execution
from executions.runtime import dispatch
from executions.runtime.dispatch import Task
from executions.worker.leases import leases
from executions.worker.programs.container_engine import find_engine
from tests.executions.by_hand import (
    claim,
    decide,
    deliver_wakeups,
    fresh,
    launch,
    queued,
    release,
    run_attempt,
    save,
    work_until_idle,
)
from tests.support.flow_builders import approval, call, script, sleep


@pytest.fixture
def sent_by(monkeypatch, django_capture_on_commit_callbacks):
    def collect(action):
        messages = []
        monkeypatch.setattr(dispatch, "senders", [lambda *message: messages.append(message)])
        with django_capture_on_commit_callbacks(execute=True):
            action()
        return messages

    return collect


def test_a_message_delivered_twice_runs_the_step_once(member):
    execution = launch(member, script("a", "echo ran >> count"))
    [attempt] = queued()
    run_attempt(attempt.pk)
    run_attempt(attempt.pk)
    assert (flow_folder(execution) / "count").read_text() == "ran\n"


@pytest.mark.parametrize(("goes_on", "ran", "left"), [(True, "a\nb\n", ["c"]), (False, "a\n", ["b", "c"])])
def test_a_worker_goes_on_with_one_next_step_if_it_may(member, sent_by, goes_on, ran, left):
    first, *others = (script(id, f"echo {id} >> ran", needs=needs) for id, needs in [("a", []), ("b", "a"), ("c", "a")])
    execution = launch(member, first, *others, approval("ask", needs="b"), script("d", needs="ask"))
    sent = sent_by(lambda: run_attempt(queued()[0].pk, goes_on=goes_on))
    assert (flow_folder(execution) / "ran").read_text() == ran
    assert [attempt.step for attempt in queued()] == left
    assert sent == [(Task.RUN_ATTEMPT, attempt.pk) for attempt in queued()]


def test_of_two_claims_one_wins(member):
    launch(member, script("a"))
    [attempt] = queued()
    assert [claim(attempt, "first"), claim(attempt, "second")] == [True, False]


def test_a_cancelled_attempt_cannot_be_claimed(member):
    execution = launch(member, script("a"))
    [attempt] = queued()
    cancel_execution(member, execution.name)
    assert not claim(attempt, "late")


def test_nothing_is_claimed_past_the_executions_deadline(member, time_machine):
    execution = launch(member, script("a"), timeout_seconds=60)
    [attempt] = queued()
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    assert (claim(attempt, "late"), fresh(execution).state) == (False, "Failed")


def test_a_lapsed_lease_fails_the_attempt_and_fences_its_result(member, time_machine):
    execution = launch(member, script("a", retry={"max": 1}))
    [first] = queued()
    claim(first, "frozen")
    time_machine.move_to(timezone.now() + timedelta(seconds=31))
    give_up_lapsed()
    assert not release(first, "frozen", Success({"stale": "yes"}))
    assert (fresh(first).state, first.outputs) == ("Failed", {})
    assert first.reason.startswith("Lost: its worker went silent. Its outcome is unknown")
    work_until_idle()
    assert fresh(execution).state == "Succeeded"


@pytest.mark.parametrize(("confinement", "state"), [("docker", "Failed"), ("bubblewrap", "Running")])
def test_a_lost_attempt_is_not_retried_while_its_container_may_run(member, monkeypatch, confinement, state):
    execution = launch(member, script("a", retry={"max": 1}))
    claim(queued()[0], "silent", confinement)
    monkeypatch.setenv("PATH", "")
    find_engine.cache_clear()
    recover()
    assert fresh(execution).state == state
    assert ("sayso-attempt-silent could not be removed" in execution.reason) == (confinement == "docker")


def test_an_attempt_that_cannot_be_given_up_holds_up_no_other(member, time_machine, caplog):
    damaged, sound = launch(member, script("a")), launch(member, script("a"))
    for attempt in queued():
        claim(attempt, f"silent-{attempt.pk}")
    damaged.attempts.update(step="unknown")
    time_machine.move_to(timezone.now() + timedelta(seconds=31))
    give_up_lapsed()
    assert (fresh(damaged).state, fresh(sound).state) == ("Running", "Failed")
    assert "could not be given up" in caplog.text


def test_a_process_that_was_suspended_keeps_its_own_attempts(member, time_machine):
    launch(member, script("a"))
    [attempt] = queued()
    with leases.hold(attempt.pk) as lease:
        claim(attempt, lease.token)
        time_machine.move_to(timezone.now() + timedelta(hours=8))
        give_up_lapsed()
        renew_leases()
    assert fresh(attempt).state == "Running"
    assert attempt.lease_until > timezone.now()


def test_a_worker_that_lost_its_lease_stops_its_program(member):
    launch(member, script("a"))
    [attempt] = queued()
    with leases.hold(attempt.pk) as lease:
        claim(attempt, lease.token)
        renew_leases()
        assert not lease.stop.requested
        recover()
        renew_leases()
        assert lease.stop.requested


def test_the_next_attempt_waits_until_the_last_ones_program_has_gone(member, sent_by):
    execution = launch(member, script("slow"), script("bad"))
    slow, bad = sorted(queued(), key=lambda attempt: attempt.step, reverse=True)
    claim(slow, "slow")
    claim(bad, "bad")
    assert (Task.STOP_ATTEMPT, slow.pk) in sent_by(lambda: release(bad, "bad", Failure("It broke.")))
    retry_step(member, execution.name, "bad")

    [again] = (attempt for attempt in queued() if attempt.step == "slow")
    assert not claim(again, "early")
    assert (Task.RUN_ATTEMPT, again.pk) in sent_by(lambda: release(slow, "slow", Success()))
    assert claim(again, "in time")
    assert fresh(slow).state == "Cancelled"


def test_work_that_was_sent_back_waits_until_the_steps_stopped_for_it_have_gone(member):
    launch(member, script("draft"), script("lint", needs=["draft"]), approval(needs=["draft"], restart_from="draft"))
    run_attempt(queued()[0].pk)
    [lint] = queued()
    claim(lint, "lint")
    decide(member, "request_changes", comment="Again.")
    [draft] = queued()
    assert not claim(draft, "early")
    release(lint, "lint", Success())
    assert claim(draft, "in time")


def test_a_retried_child_waits_until_the_last_ones_programs_have_gone(member, time_machine):
    inner = call("sub", save(member, script("a")))
    root = launch(member, call("sub", save(member, inner), timeout_seconds=5, retry={"max": 1}))
    deliver_wakeups()
    [first] = queued()
    claim(first, "first")
    time_machine.move_to(timezone.now() + timedelta(seconds=5))
    tasks.wake_execution(root.pk)
    deliver_wakeups()
    [second] = queued()
    assert not claim(second, "early")
    release(first, "first", Success())
    assert claim(second, "in time")


def test_the_sweeper_sends_lost_messages_again(member, time_machine, sent_by):
    time_machine.move_to(timezone.now(), tick=False)
    launch(member, script("a"), call("sub", save(member, call("sub", save(member, script("b"))))))
    assert sent_by(sweep) == []
    time_machine.move_to(timezone.now() + PATIENCE)
    grandchild = Execution.objects.get(depth=2)
    assert set(sent_by(sweep)) == {(Task.RUN_ATTEMPT, queued()[0].pk), (Task.WAKE_EXECUTION, grandchild.pk)}


def test_the_sweeper_sleeps_until_the_next_thing_is_due(member, time_machine, sent_by):
    time_machine.move_to(timezone.now(), tick=False)
    execution = launch(member, sleep(seconds=3))
    assert sweep() == execution.due_at
    time_machine.move_to(execution.due_at)
    assert sent_by(sweep) == [(Task.WAKE_EXECUTION, execution.pk)]
