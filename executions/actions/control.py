"""Cancelling, retrying and deleting an execution."""

from datetime import datetime

from executions.actions.access import access_execution, check_step
from executions.approvals.releases import check_feedback
from executions.approvals.tampering import outdated_approvals
from executions.backup_lock import unless_backing_up
from executions.broadcast import broadcast
from executions.engine.news import Cancel, RetryAsked
from executions.engine.outputs import outputs_problem
from executions.engine.retrying import retry_problem
from executions.engine.states import BROKEN, ENDED
from executions.models import Attempt, Execution
from executions.paths import own_folder
from executions.runners.folders import remove_tree
from executions.store.snapshots import load_snapshot, steps_of
from executions.store.transition import transition
from flows.compiled import plan_of
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError, InvalidError
from flows.workspaces.models import Member, User
from flows.workspaces.write import write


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
        _check_is_root(door.execution, "Retry its step there")
        if problem := retry_problem(plan_of(door.execution.version_id), load_snapshot(door.execution), step):
            raise ConflictError(problem)
        if outputs_problem({"feedback": feedback}):
            raise InvalidError("Feedback must be text of under 4 KiB, with no NUL.")
        check_feedback(member, door.execution, step, feedback)
        door.tell(RetryAsked(step, feedback, outdated_approvals(door.execution)))
        audit.record(member.workspace, member.user, "execution.retry", name, {"step": step})
    return door.execution


def resume_execution(member: Member, name: str) -> Execution:
    """For a local run, however it stopped. What succeeded is kept, and the rest starts afresh."""
    with transition(access_execution(member, name).pk, member.user) as door:
        door.tell(Cancel("Sayso was stopped."))
        if broken := next((id for id, step in steps_of(door.execution).items() if step.state in BROKEN), None):
            door.tell(RetryAsked(broken, even_if_cancelled=True))
    return door.execution


def delete_execution(member: Member, name: str) -> None:
    delete_family(access_execution(member, name).pk, member.user)


def delete_family(root_id: int, actor: User | None, ended_before: datetime | None = None) -> None:
    """Delete an ended execution with its children and their own files."""
    with unless_backing_up(), write():
        # The lock is held until the outer block ends, so no retry can reopen it meanwhile.
        with transition(root_id, actor) as door:
            _check_is_root(door.execution, "Delete that one")
        root, family = door.execution, _with_descendants(door.execution)
        still_running = Attempt.objects.filter(execution__in=family, lease_until__isnull=False)
        if any(each.state not in ENDED for each in family) or still_running.exists():
            raise ConflictError(
                f"{root.name} is still under way. Cancel it, and delete it once its programs have stopped."
            )
        if ended_before and not (root.finished_at and root.finished_at < ended_before):
            raise ConflictError(f"{root.name} has run again since.")
        Execution.objects.filter(pk=root.pk).delete()
        # Its journal goes with it, so the audit log is where sockets learn of this last change.
        audit.record(root.workspace, actor, "execution.delete", root.name, {"seq": root.seq + 1})
        broadcast(root.workspace_id, root.pk, ended=True)
    for each in family:
        remove_tree(own_folder(each))


def _check_is_root(execution: Execution, advice: str) -> None:
    if execution.parent_attempt:
        raise ConflictError(f"{execution.name} is a child of {execution.parent_attempt.execution.name}. {advice}.")


def _with_descendants(root: Execution) -> list[Execution]:
    family, generation = [], [root]
    while generation:
        family += generation
        generation = list(Execution.objects.filter(parent_attempt__execution__in=generation))
    return family
