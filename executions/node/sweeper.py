"""Acts on what is due or was dropped: timers, schedules, notifications, lapsed leases, lost messages.

Several may run at once.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from executions.dispatch import Task, dispatch
from executions.engine.result import Failure
from executions.engine.states import State
from executions.models import Attempt, Delivery, Execution, Turn, Wakeup
from executions.node.admission import send_queues_on
from executions.node.claims import release
from executions.node.jobs import job_keys
from executions.node.leases import leases
from executions.paths import handover_folder
from executions.runners.folders import remove_tree
from executions.runners.leftovers import end_leftovers
from executions.store.transition import transition
from flows.models import Trigger
from flows.workspaces.write import UNAVAILABLE

logger = logging.getLogger(__name__)

# A message unanswered for this long is sent again. It is also the longest that the sweeper sleeps.
PATIENCE = timedelta(seconds=5)
_BATCH = 500


def unanswered(sent_before: datetime) -> "QuerySet[Attempt, int]":
    """The ids of the attempts that no worker has claimed, oldest first."""
    queued = Attempt.objects.filter(state=State.PENDING, queued_at__lte=sent_before)
    return queued.order_by("queued_at").values_list("pk", flat=True)


def _resend_attempts(sent_before: datetime) -> None:
    for attempt_id in unanswered(sent_before):
        dispatch(Task.RUN_ATTEMPT, attempt_id)


def sweep(
    has_lapsed: Callable[[datetime], Q] = lambda now: Q(lease_until__lt=now),
    resend_attempts: Callable[[datetime], None] = _resend_attempts,
) -> datetime:
    """Returns when to sweep again. A cluster has its own view of a lapsed lease, and of a lost message."""
    now = timezone.now()
    # This process knows that its own attempts are alive, even if it was suspended past their leases.
    lapsed = Attempt.objects.filter(has_lapsed(now)).exclude(lease_token__in=[each.token for each in leases.held()])
    _give_up(lapsed, "Lost: its worker went silent.")
    _resend_wakeups(now - PATIENCE)
    resend_attempts(now - PATIENCE)
    send_queues_on(Turn.objects.all())
    timers = _send_due(Execution.objects.all(), Task.WAKE_EXECUTION, now)
    # `sayso run` is there for one execution, and starts no other.
    if settings.REACHED_FROM != "terminal":
        timers = min(timers, _send_due(Trigger.objects.all(), Task.FIRE_SCHEDULE, now))
    return min(timers, _send_due(Delivery.objects.all(), Task.SEND_NOTIFICATION, now))


def recover() -> None:
    """For the only process on its data folder, at its start: no lease can be alive, and no message on its way."""
    _give_up(Attempt.objects.filter(lease_until__isnull=False), "Lost: the server stopped while it ran.")
    _resend_wakeups(timezone.now())
    _resend_attempts(timezone.now())


def _send_due(rows: QuerySet[Execution | Delivery | Trigger], task: Task, now: datetime) -> datetime:
    """Returns when to look at these rows again."""
    in_order = rows.order_by("due_at")
    due = in_order.filter(due_at__lte=now).values_list("pk", flat=True)[:_BATCH]
    for row_id in due:
        dispatch(task, row_id)
    if len(due) == _BATCH:
        return now + timedelta(seconds=0.5)
    soon = in_order.filter(due_at__gt=now, due_at__lt=now + PATIENCE)
    return soon.values_list("due_at", flat=True).first() or now + PATIENCE


def _give_up(attempts: QuerySet[Attempt], reason: str) -> None:
    for attempt in attempts:
        try:
            _give_up_one(attempt, attempts, reason)
        except UNAVAILABLE:
            raise
        except Exception:
            # It would be met first in every sweep, and hold up the timers and schedules of every workspace.
            logger.exception("%s could not be given up, which will be tried again.", attempt.name)


def _give_up_one(attempt: Attempt, lapsed: QuerySet[Attempt], reason: str) -> None:
    for key in job_keys(attempt):
        end_leftovers(key)
    with suppress(OSError):
        remove_tree(handover_folder(attempt))
    with transition(attempt.execution_id) as door:
        # Unless its worker renewed the lease in the meantime.
        if lapsed.filter(pk=attempt.pk, lease_token=attempt.lease_token).select_for_update(no_key=True).exists():
            release(door, attempt, attempt.lease_token, Failure(reason))


def _resend_wakeups(sent_before: datetime) -> None:
    wakeups = Wakeup.objects.filter(created_at__lte=sent_before)
    for execution_id in wakeups.values_list("execution_id", flat=True).distinct():
        dispatch(Task.WAKE_EXECUTION, execution_id)
