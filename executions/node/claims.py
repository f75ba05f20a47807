"""Claiming an attempt, and giving it back with its result or paused. The lease's token fences both."""

import socket

from executions.agents.endings import Pause
from executions.approvals.approved_files import reason_to_wait
from executions.approvals.tool_requests import TIME_TO_DECIDE, open_tool_requests
from executions.engine.news import AttemptEnded, AttemptUnderWay
from executions.engine.result import Result
from executions.engine.states import State
from executions.models import Attempt, Bookmark
from executions.node.disk_care import reason_to_hold_back
from executions.node.jobs import program_step
from executions.node.leases import lease_end
from executions.runners.supervision import STOPPED
from executions.store.overlap import is_still_awaited, must_wait, send_those_that_waited
from executions.store.receipts import seal_receipt
from executions.store.snapshots import is_under_way
from executions.store.transition import Transition
from flows.compiled import plan_of
from flows.spec.plan import AgentStep
from flows.workspaces import rows

_AFTER_STOPPED_WORK = "Waiting for work that was stopped to end, with any handlers of its children."


def claim(door: Transition, attempt: Attempt, token: str, confinement: str, command: list[str]) -> bool:
    """Returns whether the caller may start the program. Of any number of callers, at most one may."""
    if not is_still_awaited(door.execution):
        return False
    queued = {"id": attempt.pk, "state": State.PENDING}
    if reason := _why_it_waits(door, attempt):
        if reason != attempt.reason and rows.update(Attempt, queued, reason=reason):
            door.journal.add("attempt", State.PENDING, reason, attempt.step, attempt.n)
        return False
    claimed = rows.update(
        Attempt,
        queued,
        state=State.RUNNING,
        reason="",
        started_at=attempt.started_at or door.now,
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
    if not _let_go(attempt, token):
        return False
    is_current = is_under_way(door.execution, attempt)
    if not is_current or _runs_steps_alone(attempt):
        send_those_that_waited(door.execution)
    if is_current:
        door.tell(AttemptEnded(attempt.step, attempt.n, result))
    if isinstance(program_step(attempt), AgentStep):
        # For one that was cancelled while it ran. The engine's own changes seal any other.
        seal_receipt(attempt.execution_id, attempt.step, attempt.n, door.now)
    return True


def pause(door: Transition, attempt: Attempt, token: str, paused: Pause) -> None:
    """Give the attempt back to wait for people, unless it was cancelled on the way here."""
    if not _let_go(attempt, token, state=State.RUNNING):
        release(door, attempt, token, STOPPED)
        return
    if _runs_steps_alone(attempt):
        send_those_that_waited(door.execution)
    Bookmark.objects.filter(receipt_id=paused.bookmark.receipt_id).delete()
    paused.bookmark.save()
    until = door.now + TIME_TO_DECIDE
    door.tell(AttemptUnderWay(attempt.step, attempt.n, State.WAITING, "Waiting for a decision on a tool call.", until))
    open_tool_requests(attempt, paused.agent, paused.calls, until, door.journal)


def _why_it_waits(door: Transition, attempt: Attempt) -> str:
    if must_wait(attempt):
        return _AFTER_STOPPED_WORK
    return reason_to_wait(door.execution, attempt) or reason_to_hold_back()


def _runs_steps_alone(attempt: Attempt) -> bool:
    return bool(plan_of(attempt.execution.version_id).approvals_with_files)


def _let_go(attempt: Attempt, token: str, **only_if: object) -> bool:
    held = {"id": attempt.pk, "lease_token": token, **only_if}
    return bool(rows.update(Attempt, held, lease_token="", lease_until=None))
