"""Letting queued executions start, first in, first out. Any number of processes may do this at once."""

from contextlib import suppress

from django.db.models import Count, F, Max, Min, Q, QuerySet

from executions.dispatch import Task, dispatch
from executions.engine.news import Admitted
from executions.models import Attempt, Execution, Standing, Turn, Turnstile
from executions.store.transition import transition
from executions.store.turns import queue_of
from flows.workspaces.errors import NotFoundError
from flows.workspaces.write import write


def fill_queue(execution_id: int) -> None:
    """Fill whatever room there is in this execution's queue."""
    execution = Execution.objects.filter(pk=execution_id).first()
    if execution is None:
        return
    queue = queue_of(execution)
    for turn in queue.filter(standing=Standing.LEAVING):
        if not _has_programs_running(turn.execution_id):
            with write(alone=False):
                turn.delete()
    # One to a transaction, so that none holds the locks of two executions.
    while turn_due := _next_due(queue):
        with suppress(NotFoundError), write(alone=False):
            turnstile = Turnstile.objects.create(flow_id=turn_due.flow_id, key=turn_due.key)
            if still_due := _next_due(queue):
                _admit(still_due)
            turnstile.delete()


def send_queues_on(turns: QuerySet[Turn]) -> None:
    """Those that may have room, because a message was lost or a stopped program has gone."""
    queues = turns.values("flow_id", "key").annotate(
        holding=Count("pk", filter=Q(standing=Standing.HOLDING)),
        leaving=Count("pk", filter=Q(standing=Standing.LEAVING)),
        wanted=Max("limit", filter=Q(standing=Standing.WAITING)),
        member=Min("execution_id"),
    )
    for queue in queues.filter(Q(leaving__gt=0) | Q(holding__lt=F("wanted"))):
        dispatch(Task.ADMIT_NEXT, queue["member"])


def _next_due(queue: QuerySet[Turn]) -> Turn | None:
    """It counts those inside, since a turn with a lower id can be committed after one with a higher was admitted."""
    first = queue.filter(standing=Standing.WAITING).first()
    inside = queue.filter(standing__in=(Standing.HOLDING, Standing.LEAVING))
    return first if first and inside.count() < first.limit else None


def _admit(turn: Turn) -> None:
    with transition(turn.execution_id) as door:
        turns = door.execution.turns
        # Unless it was cancelled before its lock was ours.
        if turns.filter(pk=turn.pk, standing=Standing.WAITING).update(standing=Standing.HOLDING):
            # From here on, this turn covers whatever is left of its earlier try.
            turns.filter(standing=Standing.LEAVING).delete()
            door.tell(Admitted())


def _has_programs_running(root_id: int) -> bool:
    above = (
        "execution",
        "execution__parent_attempt__execution",
        "execution__parent_attempt__execution__parent_attempt__execution",
    )
    leased = Attempt.objects.filter(lease_until__isnull=False).values_list(*above)
    return any(root_id in family for family in leased)
