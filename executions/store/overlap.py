"""Work that was stopped takes a while to end. What replaces it must not start before then, as they share files."""

from collections.abc import Iterable

from django.conf import settings
from django.db.models import Q

from executions.engine.states import State
from executions.models import Attempt, Execution, QueueEntry
from executions.models.attempts import callers_of
from executions.runtime.broadcast import call_runner, label_topic
from executions.runtime.dispatch import Task, dispatch
from executions.store.concurrency import send_queues_on
from executions.store.family import descendants_of
from flows.base import rows
from flows.compiled import plan_of


def must_wait(attempt: Attempt, callers: Iterable[Attempt]) -> bool:
    chain = (attempt, *callers)
    # A first attempt replaces nothing, though a handler may have to clear up after something.
    if all(each.n == 1 and not _is_handler(each) for each in chain):
        return False
    stopped = Q(execution_id=attempt.execution_id, finished_at__isnull=False)
    for each in chain:
        ended = Q(execution_id=each.execution_id, finished_at__isnull=False)
        earlier = Attempt.objects.filter(ended, item=0).exclude(pk=each.pk)
        if _is_handler(each):
            stopped |= ended
        else:
            earlier = earlier.filter(step=each.step)
        stopped |= Q(execution__parent_attempt__in=earlier)
        stopped |= Q(execution__parent_attempt__execution__parent_attempt__in=earlier)
    return Attempt.objects.filter(stopped, lease_until__isnull=False).exists() or handlers_come_first(chain)


def handlers_come_first(attempts: Iterable[Attempt]) -> bool:
    """Whether a child that one of these replaces or follows is still running its handlers, as it would inline."""
    for each in attempts:
        if each.n > 1 or _is_handler(each):
            steps = plan_of(each.execution.version_id).ancestors[each.step] | {each.step}
            earlier = Attempt.objects.filter(execution_id=each.execution_id, item=0, step__in=steps, pk__lt=each.pk)
            if descendants_of(earlier).filter(finished_at=None).exists():
                return True
    return False


def has_work_running(ended: Execution) -> bool:
    """Whether a program that was stopped, or a child's handler, is still running."""
    below = descendants_of(ended.attempts.all())
    leased = Attempt.objects.filter(Q(execution=ended) | Q(execution__in=below), lease_until__isnull=False)
    return leased.exists() or below.filter(finished_at=None).exists()


def locked_callers(execution: Execution) -> list[Attempt]:
    """Its callers, with their attempts locked, so that none is replaced during a claim. SQLite has locked them all."""
    if settings.CLUSTER:
        for call in callers_of(execution):
            rows.fetch(Attempt, call.pk, lock=True)
    return callers_of(execution)


def send_queued(workspace_id: int, attempt_id: int, label: str) -> None:
    if label:
        call_runner(label_topic(workspace_id, label))
    else:
        dispatch(Task.RUN_ATTEMPT, attempt_id)


def send_those_that_waited(execution: Execution) -> None:
    """Dispatch queued attempts again once stopped work has gone. One that waited for something else is not harmed."""
    root = [execution.pk, *(call.execution_id for call in callers_of(execution))][-1]
    family = Q(execution=root) | Q(execution__parent_attempt__execution=root)
    family |= Q(execution__parent_attempt__execution__parent_attempt__execution=root)
    queued = Attempt.objects.filter(family, state=State.PENDING)
    for attempt_id, label in queued.order_by("queued_at").values_list("pk", "label"):
        send_queued(execution.workspace_id, attempt_id, label)
    send_queues_on(QueueEntry.objects.filter(flow__workspace_id=execution.workspace_id))


def _is_handler(attempt: Attempt) -> bool:
    return plan_of(attempt.execution.version_id).by_id[attempt.step].is_handler
