"""Acts on whatever is due or was dropped: timers, lapsed leases and lost messages. Several may sweep at once."""

from datetime import datetime, timedelta

from django.db.models import Min, QuerySet
from django.utils import timezone

from executions.dispatch import Task, dispatch
from executions.engine.result import Failure
from executions.models import Attempt, Execution, Wakeup
from executions.node.claims import release
from executions.node.jobs import job_key
from executions.node.leases import leases
from executions.runners.leftovers import end_leftovers
from executions.store.transition import transition

# A message unanswered for this long is sent again. It is also the longest that the sweeper sleeps.
PATIENCE = timedelta(seconds=5)
_BATCH = 500


def sweep() -> datetime:
    """Returns when to sweep again."""
    now = timezone.now()
    # This process knows that its own attempts are alive, even if it was suspended past their leases.
    lapsed = Attempt.objects.filter(lease_until__lt=now).exclude(lease_token__in=[each.token for each in leases.held()])
    _give_up(lapsed, "Lost: its worker went silent.")
    _resend(now - PATIENCE)
    due = Execution.objects.filter(due_at__lte=now).order_by("due_at").values_list("pk", flat=True)[:_BATCH]
    for execution_id in due:
        dispatch(Task.WAKE_EXECUTION, execution_id)
    if len(due) == _BATCH:
        return now + timedelta(seconds=0.5)
    next_due: datetime | None = Execution.objects.filter(due_at__gt=now).aggregate(at=Min("due_at"))["at"]
    return min(now + PATIENCE, next_due or now + PATIENCE)


def recover() -> None:
    """For the only process on its data folder, at its start: no lease can be alive, and no message on its way."""
    _give_up(Attempt.objects.filter(lease_until__isnull=False), "Lost: the server stopped while it ran.")
    _resend(timezone.now())


def _give_up(attempts: QuerySet[Attempt], reason: str) -> None:
    for attempt in attempts:
        end_leftovers(job_key(attempt.lease_token))
        with transition(attempt.execution_id) as door:
            # Unless its worker renewed the lease in the meantime.
            if attempts.filter(pk=attempt.pk).exists():
                release(door, attempt, attempt.lease_token, Failure(reason))


def _resend(sent_before: datetime) -> None:
    wakeups = Wakeup.objects.filter(created_at__lte=sent_before)
    for execution_id in wakeups.values_list("execution_id", flat=True).distinct():
        dispatch(Task.WAKE_EXECUTION, execution_id)
    queued = Attempt.objects.filter(started_at=None, finished_at=None, queued_at__lte=sent_before)
    for attempt_id in queued.order_by("queued_at").values_list("pk", flat=True):
        dispatch(Task.RUN_ATTEMPT, attempt_id)
