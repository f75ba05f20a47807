"""Pausing one execution."""

from datetime import timedelta

import pytest

from executions.actions.backtest import backtest
from executions.actions.control import pause_execution, resume_execution
from executions.engine.decide import decide as decide_next
from executions.engine.result import Failure, Success
from executions.models import Attempt
from executions.models.snapshots import load_snapshot
from flows.base.errors import ConflictError
from flows.compiled import plan_of
from tests.executions.by_hand import (
    claim,
    decide,
    deliver_wakeups,
    fresh,
    launch,
    queued,
    release,
    save,
    work_until_idle,
)
from tests.support.flow_builders import approval, call, script


def test_a_running_step_finishes_and_no_other_starts(member):
    execution = launch(member, script("a"), script("queued"), script("b", needs=["a"]), approval(needs=["a"]))
    running, waiting = queued()
    assert claim(running, "token")
    pause_execution(member, execution.name)
    assert release(running, "token", Success())
    assert not claim(waiting, "token")
    assert (fresh(execution).reason, execution.attempts.count()) == ("Paused by owner.", 2)

    resume_execution(member, execution.name)
    work_until_idle()
    decide(member)
    assert fresh(execution).state == "Succeeded"
    assert backtest(member, execution.flow.name, plan_of(execution.version_id), 10).same == 1


def test_a_backoff_that_ends_in_the_pause_wakes_nothing(member):
    execution = launch(member, script("a", retry={"max": 1, "backoff_seconds": 5}))
    [attempt] = queued()
    claim(attempt, "token")
    pause_execution(member, execution.name)
    release(attempt, "token", Failure("No."))
    assert (fresh(execution).state, execution.due_at) == ("Waiting", None)
    later = execution.created_at + timedelta(hours=1)
    assert decide_next(plan_of(execution.version_id), load_snapshot(execution), later).changes == ()


def test_it_holds_the_programs_of_children_and_ends_with_the_execution(member):
    execution = launch(member, call("child", save(member, script("a"))))
    deliver_wakeups()
    pause_execution(member, execution.name)
    assert not claim(queued()[0], "token")
    assert Attempt.objects.get(step="a").reason == f"Waiting until {execution.name} is resumed."
    resume_execution(member, execution.name)
    [attempt] = queued()
    assert claim(attempt, "token")
    pause_execution(member, execution.name)
    release(attempt, "token", Success())
    deliver_wakeups()
    assert (fresh(execution).state, execution.paused_by) == ("Succeeded", "")
    with pytest.raises(ConflictError, match="already ended"):
        pause_execution(member, execution.name)
