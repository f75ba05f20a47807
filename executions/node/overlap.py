"""Work that was stopped takes a while to end. What replaces it must not start before then, as they share files."""

from collections.abc import Iterator

from django.db.models import Q

from executions.dispatch import Task, dispatch
from executions.engine.states import ENDED, State
from executions.models import Attempt, Execution, Turn
from executions.node.admission import send_queues_on
from flows.compiled import plan_of
from flows.workspaces import rows


def must_wait(attempt: Attempt) -> bool:
    # A first attempt of a root execution replaces nothing, though a handler may have to clear up after something.
    if attempt.n == 1 and not attempt.execution.parent_attempt_id and not _is_handler(attempt):
        return False
    stopped = Q(execution_id=attempt.execution_id, finished_at__isnull=False)
    for each in (attempt, *_calls_above(attempt.execution)):
        earlier = Attempt.objects.filter(execution_id=each.execution_id, finished_at__isnull=False)
        if _is_handler(each):
            stopped |= Q(pk__in=earlier)
        else:
            earlier = earlier.filter(step=each.step)
        stopped |= Q(execution__parent_attempt__in=earlier)
        stopped |= Q(execution__parent_attempt__execution__parent_attempt__in=earlier)
    return Attempt.objects.filter(stopped, lease_until__isnull=False).exists()


def is_still_awaited(execution: Execution) -> bool:
    """It locks the calls above it, so that none can be stopped and replaced while a claim is on its way to the disk."""
    calls = (rows.fetch(Attempt, call.pk, lock=True) for call in _calls_above(execution))
    return all(call and call.state not in ENDED for call in calls)


def send_those_that_waited(execution: Execution) -> None:
    """For when a stopped attempt's program has gone. Sending one that waited for something else does no harm."""
    root = [execution.pk, *(call.execution_id for call in _calls_above(execution))][-1]
    family = Q(execution=root) | Q(execution__parent_attempt__execution=root)
    family |= Q(execution__parent_attempt__execution__parent_attempt__execution=root)
    queued = Attempt.objects.filter(family, state=State.PENDING)
    for attempt_id in queued.order_by("queued_at").values_list("pk", flat=True):
        dispatch(Task.RUN_ATTEMPT, attempt_id)
    send_queues_on(Turn.objects.filter(flow__workspace_id=execution.workspace_id))


def _is_handler(attempt: Attempt) -> bool:
    return plan_of(attempt.execution.version_id).by_id[attempt.step].is_handler


def _calls_above(execution: Execution) -> Iterator[Attempt]:
    while call := execution.parent_attempt:
        yield call
        execution = call.execution
