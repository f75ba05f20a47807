"""Working through a bulk action. Each target is its person's own action, with the standing that they have by then.

A target's result is stored in the transaction that acts on it, so neither a crash nor a second server repeats one.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.db.models import F, QuerySet
from django.utils import timezone

from executions.actions.bulk.proposals import end, role_for, runs_of
from executions.actions.control import cancel_execution, retry_what_failed
from executions.actions.deletion import delete_family
from executions.actions.start import begin, execution_for, inputs_from, start_execution
from executions.files.backup_lock import BackingUpError
from executions.files.uploads import from_artifact
from executions.models import ArtifactRole, BulkAction, BulkKind, BulkState, BulkTarget, Execution, TargetOutcome
from executions.runtime.dispatch import Task, alarm, dispatch
from flows.base import rows
from flows.base.errors import ActionError, ConflictError, ForbiddenError, NotFoundError
from flows.base.fault_points import fault_point
from flows.base.rows import prepared
from flows.base.write import UNAVAILABLE, write
from flows.language.expressions.evaluation import EvaluationError
from flows.models import Trigger
from flows.workspaces.credentials import unexpired
from flows.workspaces.members import access_member
from flows.workspaces.models import Member

logger = logging.getLogger(__name__)

# After so many targets, other bulk actions have their turn.
_TARGETS_A_TURN = 20
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=0.2), timedelta(seconds=5)


def work_through(action_id: int) -> None:
    workspace_id = BulkAction.objects.filter(pk=action_id).values_list("workspace", flat=True).first()
    # The sweeper comes back to a deletion that a backup keeps out.
    with suppress(BackingUpError):
        if all(_take_next(action_id, workspace_id) for _ in range(_TARGETS_A_TURN)):
            dispatch(Task.RUN_BULK_ACTION, action_id)


def _take_next(action_id: int, workspace_id: int | None) -> bool:
    """Act on one target, and return whether the next may follow at once."""
    with write(workspace_id):
        if (action := _running.first(action_id)) is None:
            return False
        if (target := _next_target.first(action_id)) is None:
            end(action, BulkState.FINISHED)
            return False
        try:
            member = _standing(action)
        except ActionError:
            end(
                action,
                BulkState.STOPPED,
                f"{action.user.username} may no longer do this: their role or token has gone.",
            )
            return False
        if action.kind == BulkKind.BACKFILL and _put_off(action):
            return False
        if action.kind != BulkKind.DELETE:
            _settle(target, write()(partial(_act, member, action, target)))
            return True
    # Files go only once their rows' deletion is committed. A repeat finds nothing left to delete.
    _settle(target, partial(_delete, member, action, target))
    return True


@prepared
def _running(action_id: int) -> QuerySet[BulkAction]:
    return BulkAction.objects.filter(pk=action_id, state=BulkState.RUNNING).select_related("user", "workspace")


@prepared
def _next_target(action_id: int) -> QuerySet[BulkTarget]:
    return BulkTarget.objects.filter(action=action_id, outcome=TargetOutcome.PENDING).order_by("pk")[:1]


def _standing(action: BulkAction) -> Member:
    token = unexpired(action.user.tokens.filter(pk=action.token_id)).first() if action.token_id else None
    if not action.user.is_active or (action.token_id and not token):
        raise ForbiddenError
    return access_member(action.user, action.workspace.name, role_for(action.kind), token)


def _put_off(backfill: BulkAction) -> bool:
    """Wait while as many of its executions are under way as it allows. The longer they run, the less often it looks."""
    started = backfill.targets.filter(outcome=TargetOutcome.DONE).values("started")
    under_way = backfill.workspace.executions.filter(name__in=started, finished_at=None)
    began, now = list(under_way.values_list("created_at", flat=True)), timezone.now()
    if len(began) < backfill.at_once:
        return False
    backfill.due_at = now + min(max((now - max(began)) / 4, _SHORTEST_WAIT), _LONGEST_WAIT)
    backfill.save(update_fields=["due_at"])
    alarm.set_by(backfill.due_at)
    return True


def _settle(target: BulkTarget, act: Callable[[], Execution | None]) -> None:
    """`act` returns the execution that it started, if any."""
    outcome, reason, started = TargetOutcome.REFUSED, "", None
    try:
        started, outcome = act(), TargetOutcome.DONE
    except (*UNAVAILABLE, BackingUpError):
        raise
    except (ActionError, EvaluationError) as error:
        reason = str(error)
    except Exception:
        # It would otherwise keep every later target waiting.
        logger.exception("Target %d of a bulk action failed.", target.pk)
        reason = "It failed on the server, whose log has the cause."
    fault_point("bulk action: acted")
    with write():
        pending = {"id": target.pk, "outcome": TargetOutcome.PENDING}
        if rows.update(BulkTarget, pending, outcome=outcome, reason=reason, started=started.name if started else ""):
            BulkAction.objects.filter(pk=target.action_id).update(**{outcome.value: F(outcome.value) + 1})


def _act(member: Member, action: BulkAction, target: BulkTarget) -> Execution | None:
    if action.kind == BulkKind.BACKFILL:
        return _start_time(member, action, target)
    assert target.execution_id
    execution = rows.fetch(Execution, target.execution_id)
    if execution is None or execution.workspace_id != member.workspace_id:
        raise NotFoundError("It has been deleted.")
    if action.kind == BulkKind.CANCEL:
        cancel_execution(member, execution.name)
        return None
    if not execution.finished_at or execution.finished_at > action.created_at:
        raise ConflictError(f"{execution.name} has run again since.")
    if action.kind == BulkKind.RUN_AGAIN:
        return _run_again(member, execution)
    retry_what_failed(member, execution.name)
    return None


def _delete(member: Member, action: BulkAction, target: BulkTarget) -> None:
    assert target.execution_id
    with suppress(NotFoundError):
        delete_family(target.execution_id, member.user, ended_before=action.created_at)


def _run_again(member: Member, earlier: Execution) -> Execution:
    given = earlier.artifacts.filter(attempt=None)
    files = {each.key: from_artifact(each) for each in given.filter(role=ArtifactRole.INPUT)}
    worktree = next(map(from_artifact, given.filter(role=ArtifactRole.WORKTREE)), None)
    return start_execution(member, earlier.flow.name, {**files, **earlier.inputs}, worktree=worktree)


def _start_time(member: Member, backfill: BulkAction, target: BulkTarget) -> Execution:
    assert backfill.trigger_id
    schedule, time = Trigger.objects.filter(pk=backfill.trigger_id, removed=False).first(), target.scheduled_at
    assert time
    if schedule is None:
        raise NotFoundError("A later version has removed the schedule.")
    runs = runs_of(schedule, time).filter(scheduled_at=time, created_at__gte=backfill.created_at)
    if name := runs.values_list("name", flat=True).first():
        raise ConflictError(f"{name} has been started for this time meanwhile.")
    execution = execution_for(schedule)
    execution.started_by, execution.scheduled_at = member.user, time
    return begin(execution, inputs_from(schedule, {}), by=member.user)
