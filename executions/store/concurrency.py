"""Joining and leaving the queue of a flow's `concurrency`, which an execution does in its own transitions."""

from django.db.models import Count, F, Max, Min, Q, QuerySet

from executions.content.store import digest_of
from executions.engine.opening import key_of
from executions.engine.states import ENDED, State
from executions.models import Execution, QueueEntry, Standing
from executions.models.snapshots import load_snapshot
from executions.runtime.dispatch import Task, dispatch
from flows.compiled import plan_of


def queue_key(execution: Execution) -> str:
    return key_of(plan_of(execution.version_id), load_snapshot(execution))


def queue_of(execution: Execution) -> QuerySet[QueueEntry]:
    return QueueEntry.objects.filter(flow_id=execution.flow_id, key=key_digest(execution)).order_by("pk")


def key_digest(execution: Execution) -> str:
    return digest_of(queue_key(execution))


def follow_queue(execution: Execution, state: State) -> None:
    concurrency = plan_of(execution.version_id).concurrency
    if concurrency is None or not execution.obeys_concurrency or state not in (State.PENDING, *ENDED):
        return
    if state is State.PENDING:
        place = {"flow_id": execution.flow_id, "key": key_digest(execution), "limit": concurrency.limit}
        execution.queue_entries.get_or_create(standing=Standing.WAITING, defaults=place)
    else:
        execution.queue_entries.filter(standing=Standing.WAITING).delete()
        execution.queue_entries.update(standing=Standing.LEAVING)
    dispatch(Task.ADMIT_NEXT, execution.pk)


def send_queues_on(entries: QuerySet[QueueEntry]) -> None:
    """Look again at the queues that may have room, because a message was lost or a stopped program has gone."""
    queues = entries.values("flow_id", "key").annotate(
        holding=Count("pk", filter=Q(standing=Standing.HOLDING)),
        leaving=Count("pk", filter=Q(standing=Standing.LEAVING)),
        wanted=Max("limit", filter=Q(standing=Standing.WAITING)),
        member=Min("execution_id"),
    )
    for queue in queues.filter(Q(leaving__gt=0) | Q(holding__lt=F("wanted"))):
        dispatch(Task.ADMIT_NEXT, queue["member"])
