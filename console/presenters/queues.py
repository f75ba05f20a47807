"""Why an execution is `Pending`, and behind whom."""

from console.api.schemas.executions import Queue
from executions.engine.states import State
from executions.models import Execution, Standing
from executions.store.turns import queue_key, queue_of
from flows.spec.preview import shortened

_MOST_HOLDERS = 10


def queue(execution: Execution) -> Queue | None:
    own = execution.turns.filter(standing=Standing.WAITING).first() if execution.state == State.PENDING else None
    if own is None:
        return None
    turns = queue_of(execution)
    ahead = turns.filter(standing=Standing.WAITING, pk__lt=own.pk).values_list("execution__name", flat=True)
    holders = turns.exclude(standing=Standing.WAITING).exclude(execution=execution)
    return Queue(
        key=shortened(queue_key(execution)),
        limit=own.limit,
        place=ahead.count() + 1,
        behind=ahead.last(),
        holders=list(holders.values_list("execution__name", flat=True)[:_MOST_HOLDERS]),
    )
