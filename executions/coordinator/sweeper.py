"""Acts on what is due or was dropped: timers, schedules, notifications, lost messages. Several may run at once."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from executions.coordinator.admission import break_deadlock
from executions.coordinator.lost import give_up_all
from executions.engine.states import State
from executions.models import Approval, Attempt, BulkAction, Delivery, Execution, KeyedWait, QueueEntry, Wakeup
from executions.runtime.dispatch import Task, dispatch
from executions.store.concurrency import send_queues_on
from flows.models import Trigger

# A message unanswered for this long is sent again. It is also the longest that the sweeper sleeps.
PATIENCE = timedelta(seconds=5)
_BATCH = 500


def unanswered(sent_before: datetime) -> "QuerySet[Attempt, int]":
    """The ids of the attempts that no worker has claimed, oldest first. Runners ask for their own."""
    queued = Attempt.objects.filter(state=State.PENDING, queued_at__lte=sent_before, label="")
    return queued.order_by("queued_at").values_list("pk", flat=True)


def _resend_attempts(sent_before: datetime) -> None:
    for attempt_id in unanswered(sent_before):
        dispatch(Task.RUN_ATTEMPT, attempt_id)


def sweep(resend_attempts: Callable[[datetime], None] = _resend_attempts) -> datetime:
    """Act on all that is due, and return when to sweep again. A cluster makes up for lost messages in its own way."""
    now = timezone.now()
    _resend_wakeups(now - PATIENCE)
    resend_attempts(now - PATIENCE)
    send_queues_on(QueueEntry.objects.all())
    break_deadlock()
    timers = _send_due(KeyedWait.objects.all(), Task.MATCH_WAIT, now)
    timers = min(timers, _send_due(Execution.objects.all(), Task.WAKE_EXECUTION, now))
    timers = min(timers, _send_due(Approval.objects.all(), Task.ESCALATE_REQUEST, now))
    # `sayso run` is there for one execution, and starts no other.
    if settings.REACHED_FROM != "terminal":
        timers = min(timers, _send_due(Trigger.objects.all(), Task.FIRE_SCHEDULE, now))
        timers = min(timers, _send_due(BulkAction.objects.all(), Task.RUN_BULK_ACTION, now))
    return min(timers, _send_due(Delivery.objects.all(), Task.SEND_NOTIFICATION, now))


def recover() -> None:
    """Recover when the only process on a data folder starts: no lease can be alive, and no message on its way."""
    give_up_all()
    _resend_wakeups(timezone.now())
    _resend_attempts(timezone.now())


def _send_due(
    rows: QuerySet[Execution | Delivery | Trigger | KeyedWait | Approval | BulkAction], task: Task, now: datetime
) -> datetime:
    """Dispatch the rows that are due, and return when to look at them again."""
    in_order = rows.order_by("due_at")
    due = in_order.filter(due_at__lte=now).values_list("pk", flat=True)[:_BATCH]
    for row_id in due:
        dispatch(task, row_id)
    if len(due) == _BATCH:
        return now + timedelta(seconds=0.5)
    soon = in_order.filter(due_at__gt=now, due_at__lt=now + PATIENCE)
    return soon.values_list("due_at", flat=True).first() or now + PATIENCE


def _resend_wakeups(sent_before: datetime) -> None:
    wakeups = Wakeup.objects.filter(created_at__lte=sent_before)
    for execution_id in wakeups.values_list("execution_id", flat=True).distinct():
        dispatch(Task.WAKE_EXECUTION, execution_id)
