"""How much work the whole server has, and how far behind it is. Each figure is read from an index, or a small table."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from executions.engine.states import ENDED, UNDER_WAY, ApprovalState, State
from executions.models import Approval, Attempt, Channel, Delivery, Execution
from flows.models import Trigger
from flows.workspaces.models import Runner, Workspace


class RunnerQueue(NamedTuple):
    workspace_id: int
    workspace: str
    label: str
    attempts: int
    wait_seconds: float


def unfinished_executions() -> dict[str, int]:
    return _by_state(_executions().filter(state__in=UNDER_WAY | {State.PENDING}), UNDER_WAY | {State.PENDING})


def executions_ended_within(period: timedelta) -> dict[str, int]:
    # The states are picked afterwards. Named in the query, they would lead it through all that have ever ended.
    changed = _executions().filter(changed_at__gte=timezone.now() - period, is_ask=False)
    return _by_state(changed, ENDED - {State.SKIPPED})


def running_attempts() -> int:
    return Attempt.objects.filter(lease_until__gte=timezone.now()).count()


def queued_attempts() -> int:
    return _queue().count()


def runners() -> dict[str, int]:
    online = Runner.objects.filter(online_until__gt=timezone.now()).count()
    return {"online": online, "offline": Runner.objects.count() - online}


def runner_queues() -> list[RunnerQueue]:
    """The labels for which attempts wait, with the longest wait first."""
    queued = Attempt.objects.filter(state=State.PENDING, queued_at__lte=timezone.now()).exclude(label="")
    labels = queued.values_list("execution__workspace", "execution__workspace__name", "label")
    rows = labels.annotate(count=Count("pk"), since=Min("queued_at")).order_by("since")
    return [RunnerQueue(pk, name, label, count, _seconds_since(since)) for pk, name, label, count, since in rows]


def open_approvals() -> int:
    return Approval.objects.filter(workspace__in=Workspace.objects.all(), state=ApprovalState.PENDING).count()


def unsent_notifications() -> int:
    return Delivery.objects.count()


def failing_channels() -> list[Channel]:
    """List the channels whose last message did not get through. One with no topics is paused, and is left out."""
    return [each for each in Channel.objects.exclude(last_error="").select_related("workspace") if each.topics]


def queue_wait_seconds() -> float:
    """The wait of the attempt that has waited longest for a slot."""
    return _seconds_since(_queue().order_by("queued_at").values_list("queued_at", flat=True).first())


def timer_delay_seconds() -> float:
    """The delay of the sleep, deadline or schedule that is most overdue."""
    overdue = (rows.filter(due_at__lte=timezone.now()) for rows in (Execution.objects.all(), Trigger.objects.all()))
    return max(_seconds_since(rows.order_by("due_at").values_list("due_at", flat=True).first()) for rows in overdue)


def _queue() -> QuerySet[Attempt]:
    return Attempt.objects.filter(state=State.PENDING, queued_at__lte=timezone.now(), label="")


def _executions() -> QuerySet[Execution]:
    """The indexes start with the workspace."""
    return Execution.objects.filter(workspace__in=Workspace.objects.all())


def _by_state(executions: QuerySet[Execution], states: Collection[State]) -> dict[str, int]:
    counts = dict(executions.values_list("state").annotate(count=Count("*")))
    return {state.value: counts.get(state, 0) for state in State if state in states}


def _seconds_since(moment: datetime | None) -> float:
    return (timezone.now() - moment).total_seconds() if moment else 0
