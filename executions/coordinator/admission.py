"""Letting queued executions start, first in, first out. Any number of processes may do this at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter

from django.db.models import F, QuerySet

from executions.engine.events import Admitted, Cancel
from executions.models import Execution, QueueEntry, QueueLock, Standing
from executions.models.attempts import callers_of
from executions.store.concurrency import queue_of
from executions.store.overlap import handlers_come_first, has_work_running
from executions.store.transition import Transition, begin_transition
from flows.base.errors import NotFoundError
from flows.base.write import write

# A flow's id, and the digest of a key.
_Queue = tuple[int, str]
_DEADLOCK = (
    "Its turn would never come: under `concurrency`, it and its callers wait for executions that wait for them. "
    "Have these flows call each other in one direction only."
)


def fill_queue(execution_id: int) -> None:
    """Fill whatever room there is in this execution's queue."""
    execution = Execution.objects.filter(pk=execution_id).first()
    if execution is None:
        return
    queue = queue_of(execution)
    for entry in queue.filter(standing=Standing.LEAVING):
        if not has_work_running(entry.execution):
            with write(alone=False):
                entry.delete()
    # One to a transaction, so that none holds the locks of two executions.
    while due := _next_due(queue):
        with suppress(NotFoundError), queue_locked(due.flow_id, due.key):
            if still_due := _next_due(queue):
                with begin_transition(still_due.execution_id) as transition:
                    _admit(transition, still_due)


@contextmanager
def queue_locked(flow_id: int, key: str) -> Iterator[None]:
    """Enter it before any transition."""
    with write(alone=False):
        lock = QueueLock.objects.create(flow_id=flow_id, key=key)
        yield
        lock.delete()


def admit_at_once(transition: Transition) -> None:
    """Admit an execution that has just joined its queue again, if it is its turn. Call it inside `queue_locked`."""
    execution = transition.execution
    if not has_work_running(execution):
        execution.queue_entries.filter(standing=Standing.LEAVING).delete()
    if (due := _next_due(queue_of(execution))) and due.execution_id == execution.pk:
        _admit(transition, due)


def break_deadlock() -> None:
    """Cancel one queued child that waits behind an execution which, through other queues, waits for that child."""
    waiting = QueueEntry.objects.filter(standing=Standing.WAITING, execution__parent_attempt__isnull=False)
    # By queue: the entries in it that wait for children, each with those children's entries.
    held: dict[_Queue, dict[int, list[QueueEntry]]] = defaultdict(lambda: defaultdict(list))
    callers = (
        "execution__parent_attempt__execution",
        "execution__parent_attempt__execution__parent_attempt__execution",
    )
    for caller in callers:
        below = defaultdict(list)
        for entry in waiting.filter(**{f"{caller}__queue_entries__isnull": False}).annotate(caller_id=F(caller)):
            below[entry.caller_id].append(entry)
        for holder in QueueEntry.objects.filter(execution__in=below).exclude(standing=Standing.WAITING):
            held[_queue(holder)][holder.pk] += below[holder.execution_id]
    if victim := _last_in_a_circle(held):
        with suppress(NotFoundError), begin_transition(victim.execution_id) as transition:
            if transition.execution.queue_entries.filter(pk=victim.pk, standing=Standing.WAITING).exists():
                transition.apply(Cancel(_DEADLOCK))


def _last_in_a_circle(held: Mapping[_Queue, Mapping[int, list[QueueEntry]]]) -> QueueEntry | None:
    def is_stuck(queue: _Queue) -> bool:
        holders = sum(any(_queue(entry) in stuck for entry in entries) for entries in held[queue].values())
        first = QueueEntry.objects.filter(flow=queue[0], key=queue[1], standing=Standing.WAITING).order_by("pk").first()
        return first is not None and holders >= first.limit

    # A queue is stuck if it is full of holders that wait in stuck queues. Start with all, and drop those that are not.
    stuck = set(held)
    while moving := {queue for queue in stuck if not is_stuck(queue)}:
        stuck -= moving
    awaited = {queue: [entry for entries in held[queue].values() for entry in entries] for queue in stuck}
    try:
        TopologicalSorter({queue: map(_queue, entries) for queue, entries in awaited.items()}).prepare()
    except CycleError as error:
        circle = set(error.args[1])
        return max(
            (entry for queue in circle for entry in awaited[queue] if _queue(entry) in circle), key=attrgetter("pk")
        )
    return None


def _queue(entry: QueueEntry) -> _Queue:
    return entry.flow_id, entry.key


def _next_due(queue: QuerySet[QueueEntry]) -> QueueEntry | None:
    """The queue entry to admit next, if any. It counts those inside, since ids need not be committed in their order."""
    waiting = queue.filter(standing=Standing.WAITING).select_related("execution").order_by("pk")
    first = waiting.first()
    # A child that cannot start yet must not take the place that a handler before it needs.
    while first and handlers_come_first(callers_of(first.execution)):
        first = waiting.filter(pk__gt=first.pk).first()
    inside = queue.filter(standing__in=(Standing.HOLDING, Standing.LEAVING))
    return first if first and inside.count() < first.limit else None


def _admit(transition: Transition, entry: QueueEntry) -> None:
    entries = transition.execution.queue_entries
    # Unless it was cancelled before its lock was ours.
    if entries.filter(pk=entry.pk, standing=Standing.WAITING).update(standing=Standing.HOLDING):
        # From here on, this entry covers whatever is left of its earlier try.
        entries.filter(standing=Standing.LEAVING).delete()
        transition.apply(Admitted())
