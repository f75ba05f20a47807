"""Holding a new execution, and releasing it.

A held execution is `Pending`, with no deadline and no place in a queue. The engine first changes it when it is
released or cancelled, so that is where a backtest begins.
"""

from collections.abc import Mapping

from executions.actions.start import begin
from executions.engine.states import State
from executions.models import Execution
from executions.store.transition import transition
from flows.workspaces import audit
from flows.workspaces.models import Member, User


def begin_held(execution: Execution, inputs: Mapping[str, str], reason: str, *, by: User | None) -> Execution:
    """Inside a `write()`, in place of `begin`."""
    execution.held, execution.reason = True, reason
    with transition(begin(execution, inputs, by=by).pk, by) as door:
        door.journal.add("execution", State.PENDING, reason)
    return door.execution


def release(member: Member, execution: Execution, starter: User) -> None:
    """Inside the `write()` that found it held. It begins, or joins its flow's queue."""
    Execution.objects.filter(pk=execution.pk).update(held=False, started_by=starter, starter=starter.username)
    with transition(execution.pk, member.user) as door:
        door.tell()
    audit.record(member.workspace, member.user, "execution.release", execution.name)
