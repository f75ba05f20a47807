"""Claiming an attempt, and giving it back with its result. The lease's token fences both."""

import socket

from django.db.models import QuerySet

from executions.dispatch import Task, dispatch
from executions.engine.news import AttemptEnded
from executions.engine.result import Result
from executions.engine.states import State
from executions.models import Attempt
from executions.node.leases import lease_end
from executions.store import rows
from executions.store.transition import Transition


def claim(door: Transition, attempt: Attempt, token: str, confinement: str, command: list[str]) -> bool:
    """Returns whether the caller may start the program. Of any number of callers, at most one may."""
    # The attempts of a step share /flow, so the last one's program must be gone. Its release dispatches this one.
    if attempt.n > 1 and _siblings(attempt).filter(lease_until__isnull=False).exists():
        return False
    claimed = rows.update(
        Attempt,
        {"id": attempt.pk, "state": State.PENDING},
        state=State.RUNNING,
        started_at=door.now,
        lease_token=token,
        lease_until=lease_end(),
        node=socket.gethostname(),
        confinement=confinement,
        command=command,
    )
    if claimed:
        door.journal.add("attempt", State.RUNNING, "", attempt.step, attempt.n)
    return bool(claimed)


def release(door: Transition, attempt: Attempt, token: str, result: Result) -> bool:
    """Returns whether the token still held the lease. If not, the result is dropped."""
    if not rows.update(Attempt, {"id": attempt.pk, "lease_token": token}, lease_token="", lease_until=None):
        return False
    if door.execution.steps[attempt.step]["attempt"] == attempt.n:
        door.tell(AttemptEnded(attempt.step, attempt.n, result))
    else:
        for successor in _siblings(attempt).filter(state=State.PENDING):
            dispatch(Task.RUN_ATTEMPT, successor.pk)
    return True


def _siblings(attempt: Attempt) -> QuerySet[Attempt]:
    return Attempt.objects.filter(execution_id=attempt.execution_id, step=attempt.step)
