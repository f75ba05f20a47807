"""Acts on what is due or was dropped: timers, schedules, notifications, lost messages. Several may run at once."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db.models import Model, QuerySet
from django.utils import timezone

from executions.coordinator.admission import break_deadlock
from executions.coordinator.lost import give_up_all
from executions.engine.states import State
from executions.models import Approval, Attempt, BulkAction, Delivery, Execution, KeyedWait, QueueEntry, Wakeup
from executions.runtime.dispatch import Task, dispatch
from executions.store.concurrency import send_queues_on
from flows.base.rows import prepared
from flows.models import Trigger

# A message unanswered for this long is sent again. It is also the longest that the sweeper sleeps.
PATIENCE = timedelta(seconds=5)
_BATCH = 500


def _due_before(model: type[Model], moment: datetime) -> QuerySet[Any, tuple[int, datetime]]:
    return model._default_manager.filter(due_at__lt=moment).order_by("due_at").values_list("pk", "due_at")[:_BATCH]


# Every timer that runs out makes a sweep, so its queries are prepared.
_TIMERS = {
    task: prepared(partial(_due_before, model))
    for task, model in {
        Task.MATCH_WAIT: KeyedWait,
        Task.WAKE_EXECUTION: Execution,
        Task.ESCALATE_REQUEST: Approval,
        Task.FIRE_SCHEDULE: Trigger,
        Task.RUN_BULK_ACTION: BulkAction,
        Task.SEND_NOTIFICATION: Delivery,
    }.items()
}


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
    if _any_queue_entry():
        send_queues_on(QueueEntry.objects.all())
        break_deadlock()
    # `sayso run` is there for one execution, and starts no other.
    skipped = (Task.FIRE_SCHEDULE, Task.RUN_BULK_ACTION) if settings.REACHED_FROM == "terminal" else ()
    return min([_send_due(task, now) for task in _TIMERS if task not in skipped])


def recover() -> None:
    """Recover when the only process on a data folder starts: no lease can be alive, and no message on its way."""
    give_up_all()
    _resend_wakeups(timezone.now())
    _resend_attempts(timezone.now())


def _send_due(task: Task, now: datetime) -> datetime:
    """Dispatch the rows that are due, and return when to look at them again."""
    for row_id, due_at in (soonest := _TIMERS[task](now + PATIENCE)):
        if due_at > now:
            return due_at
        dispatch(task, row_id)
    return now + (timedelta(seconds=0.5) if len(soonest) == _BATCH else PATIENCE)


def _resend_wakeups(sent_before: datetime) -> None:
    for (execution_id,) in _woken_before(sent_before):
        dispatch(Task.WAKE_EXECUTION, execution_id)


@prepared
def _woken_before(moment: datetime) -> QuerySet[Wakeup, tuple[int]]:
    return Wakeup.objects.filter(created_at__lte=moment).values_list("execution_id").distinct()


@prepared
def _any_queue_entry() -> QuerySet[QueueEntry, tuple[int]]:
    return QueueEntry.objects.values_list("pk")[:1]
