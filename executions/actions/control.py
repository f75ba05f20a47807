"""Cancelling and retrying an execution."""

from dataclasses import replace

from executions.actions.access import access_execution, check_step
from executions.approvals.releases import check_feedback
from executions.approvals.retries import outdated_approvals, used_approvals
from executions.engine.news import Cancel, RetryAsked
from executions.engine.outputs import outputs_problem
from executions.engine.retrying import reset_by_retry, retry_problem
from executions.engine.states import BROKEN, ENDED
from executions.models import Execution
from executions.store.snapshots import load_snapshot, steps_of
from executions.store.transition import transition
from flows.compiled import plan_of
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError, ForbiddenError, InvalidError
from flows.workspaces.models import Member


def check_not_ended(execution: Execution) -> None:
    if execution.state in ENDED:
        raise ConflictError(f"{execution.name} has already ended as {execution.state.lower()}.")


def cancel_execution(member: Member, name: str, reason: str = "") -> Execution:
    with transition(access_execution(member, name).pk, member.user) as door:
        check_not_ended(door.execution)
        door.tell(Cancel(reason or f"Cancelled by {member.user.username}."))
        audit.record(member.workspace, member.user, "execution.cancel", name)
    return door.execution


def retry_step(member: Member, name: str, step: str, feedback: str = "") -> Execution:
    with transition(access_execution(member, name).pk, member.user) as door:
        check_step(door.execution, step)
        check_is_root(door.execution, "Retry its step there")
        if problem := retry_problem(plan_of(door.execution.version_id), load_snapshot(door.execution), step):
            raise ConflictError(problem)
        if outputs_problem({"feedback": feedback}):
            raise InvalidError("Feedback must be text of under 4 KiB, with no NUL.")
        check_feedback(member, door.execution, step, feedback)
        door.tell(_retry(member, door.execution, step, feedback))
        audit.record(member.workspace, member.user, "execution.retry", name, {"step": step})
    return door.execution


def resume_execution(member: Member, name: str) -> Execution:
    """For a local run, however it stopped. What succeeded is kept, and the rest starts afresh."""
    with transition(access_execution(member, name).pk, member.user) as door:
        door.tell(Cancel("Sayso was stopped."))
        if broken := next((id for id, step in steps_of(door.execution).items() if step.state in BROKEN), None):
            door.tell(replace(_retry(member, door.execution, broken), even_if_cancelled=True))
    return door.execution


def _retry(member: Member, execution: Execution, step: str, feedback: str = "") -> RetryAsked:
    steps = steps_of(execution)
    again = [step] if steps[step].is_blocked else reset_by_retry(plan_of(execution.version_id), steps)
    used = used_approvals(member, execution, again)
    if used and steps[step].is_blocked:
        raise ForbiddenError(f"Step '{step}' has already run on its approval. A person can retry it from the inbox.")
    return RetryAsked(step, feedback, outdated_approvals(execution, again), used=used)


def check_is_root(execution: Execution, advice: str) -> None:
    if execution.parent_attempt:
        raise ConflictError(f"{execution.name} is a child of {execution.parent_attempt.execution.name}. {advice}.")
