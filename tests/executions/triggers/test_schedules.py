from datetime import UTC, datetime, timedelta

import pytest

from executions.actions.channels import set_channel
from executions.actions.control import cancel_execution
from executions.coordinator import tasks
from executions.coordinator.sweeper import sweep
from executions.models import Delivery, Execution, Firing
from executions.notifications.outbox import Topic
from executions.runtime import dispatch
from executions.triggers.pausing import pause, resume
from flows.base.errors import ForbiddenError
from flows.models import Trigger
from flows.workspaces.models import AuditEntry
from tests.executions.by_hand import decide, fresh, save, work_until_idle
from tests.support.flow_builders import agent, approval, script

NOON = datetime(2026, 3, 27, 12, tzinfo=UTC)
HOURLY = {"cron": "0 * * * *"}


@pytest.fixture
def clock(time_machine, monkeypatch, django_capture_on_commit_callbacks):
    """Moves to a time after noon, and does what two servers' sweepers would do then."""
    time_machine.move_to(NOON, tick=False)
    sent = []
    monkeypatch.setattr(dispatch, "senders", [lambda *message: sent.append(message)])

    def move(**after_noon):
        time_machine.move_to(NOON + timedelta(**after_noon), tick=False)
        sent.clear()
        with django_capture_on_commit_callbacks(execute=True):
            _, next_look = sweep(), sweep()
        for task, row_id in sent:
            if task is dispatch.Task.FIRE_SCHEDULE:
                tasks.fire_schedule(row_id)
        return next_look

    return move


def log():
    return [(entry.outcome, f"{entry.due_at:%d %H:%M}") for entry in Firing.objects.order_by("pk")]


def test_a_due_time_starts_one_execution_with_its_inputs(member, clock):
    save(member, approval(), inputs=[{"name": "env"}], triggers=[HOURLY | {"inputs": {"env": "prod"}}])

    assert clock(minutes=59, seconds=58) == NOON + timedelta(hours=1)
    assert not Execution.objects.exists()
    clock(hours=1)

    execution = Execution.objects.get()
    assert (execution.inputs, execution.trigger_name) == ({"env": "prod"}, "0 * * * * UTC")
    assert log() == [("started", "27 13:00")]
    entry = AuditEntry.objects.get(action="execution.start")
    assert (entry.actor, entry.detail) == ("", '{"version": 1, "schedule": "0 * * * * UTC"}')


@pytest.mark.parametrize(
    ("day", "times"), [(0, ["28 01:30", "29 01:00", "30 00:30"]), (210, ["24 00:30", "25 00:30", "26 01:30"])]
)
def test_it_runs_once_on_the_days_when_the_clocks_change(member, clock, day, times):
    clock(days=day)
    save(member, script("a", when="false"), triggers=[{"cron": "30 2 * * *", "timezone": "Europe/Berlin"}])
    for half_hours in (48 * night + half for night in range(3) for half in range(24, 30)):
        clock(days=day, minutes=30 * half_hours)
    assert log() == [("started", time) for time in times]


def test_after_downtime_only_the_latest_time_runs(member, clock):
    save(member, approval(), triggers=[HOURLY])
    clock(days=365, minutes=70)
    assert log() == [("started", "27 13:00")]
    assert "missed since 2026-03-27 13:00" in Firing.objects.get().reason
    assert Trigger.objects.get().due_at == NOON + timedelta(days=365, hours=2)


def test_a_time_is_skipped_while_the_last_execution_goes_on(member, clock):
    save(member, approval(), triggers=[HOURLY])
    clock(hours=1)
    clock(hours=2)
    waiting = Execution.objects.get()
    assert Firing.objects.last().execution == waiting.name
    cancel_execution(member, waiting.name)
    clock(hours=3)
    assert log() == [("started", "27 13:00"), ("skipped", "27 14:00"), ("started", "27 15:00")]


def test_a_flow_that_cannot_start_is_logged_announced_once_and_tried_again(member, clock):
    set_channel(member, "alerts", "json://127.0.0.1/unsent", [Topic.EXECUTION_FAILED])
    save(member, agent("a", "absent"), triggers=[HOURLY])
    clock(hours=1)
    clock(hours=2)
    assert log() == [("failed", "27 13:00"), ("failed", "27 14:00")]
    assert "no agent 'absent'" in Firing.objects.last().reason
    assert "no agent 'absent'" in Delivery.objects.get().body
    assert not Execution.objects.exists()


def test_a_pause_outlasts_edits_and_makes_up_for_nothing(member, clock):
    save(member, script("a"), name="report", triggers=[HOURLY, {"cron": "@yearly"}])
    hourly = Trigger.objects.get(position=0)
    pause(member, "report", hourly.pk)
    save(member, script("a"), name="report", triggers=[{"cron": "@yearly"}, {"cron": "30 * * * *"}])
    clock(hours=5)
    assert (log(), fresh(hourly).position) == ([], 1)

    resume(member, "report", hourly.pk)
    clock(hours=5, minutes=29)
    clock(hours=5, minutes=30)
    assert log() == [("started", "27 17:30")]
    assert AuditEntry.objects.filter(action__in=["trigger.pause", "trigger.resume"]).count() == 2


def test_a_save_keeps_a_due_time_and_a_removed_schedule_ends(member, clock, time_machine):
    save(member, script("old"), name="report", triggers=[HOURLY])
    time_machine.move_to(NOON + timedelta(hours=1, seconds=1), tick=False)
    save(member, script("new"), name="report", triggers=[HOURLY])
    clock(hours=1, seconds=2)
    work_until_idle()
    save(member, script("new"), name="report")
    clock(hours=2)
    assert Execution.objects.get().version.number == 2


def test_a_schedule_is_no_way_to_approve_ones_own_work(member, clock):
    save(member, approval(self_approval=False), triggers=[HOURLY])
    clock(hours=1)
    with pytest.raises(ForbiddenError, match="someone else"):
        decide(member)


def test_a_run_at_the_terminal_starts_nothing_else(member, clock, settings):
    settings.REACHED_FROM = "terminal"
    save(member, approval(), triggers=[HOURLY])
    clock(hours=1)
    assert not Execution.objects.exists()
