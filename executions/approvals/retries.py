"""Which approvals a person's retry must ask again, since they do not cover the steps that it would run."""

from collections.abc import Iterable

from executions.approvals.approved_files import approved_files
from executions.approvals.attachments import changed_files
from executions.approvals.eligibility import could_give_alone
from executions.engine.consent import holds_back
from executions.engine.states import ApprovalState, State
from executions.models import Approval, Execution
from executions.store.snapshots import steps_of
from flows.compiled import plan_of
from flows.spec.plan import Working
from flows.workspaces.models import Member


def outdated_approvals(execution: Execution, again: Iterable[str]) -> frozenset[str]:
    """Those for which one of these steps would find other files."""
    files = {file for step_id in again for file in approved_files(execution, step_id)}
    return frozenset(file.approval.attempt.step for file in changed_files(execution, files))


def used_approvals(member: Member, execution: Execution, again: Iterable[str]) -> frozenset[str]:
    """Those on which one of these steps has already started, unless this member could give them alone."""
    plan, steps, used = plan_of(execution.version_id), steps_of(execution), set()
    working = [step for step_id in again if isinstance(step := plan.by_id[step_id], Working)]
    given = Approval.objects.filter(
        attempt__execution=execution, state=ApprovalState.APPROVED, tool_call=None, is_for_block=False
    )
    for approval in given.select_related("attempt"):
        step_id = approval.attempt.step
        stands = (steps[step_id].state, steps[step_id].attempt) == (State.SUCCEEDED, approval.attempt.n)
        if stands and not could_give_alone(member, approval):
            behind = (step for step in working if step_id in plan.ancestors[step.id])
            allowed = [step.id for step in behind if holds_back(plan.by_id[step_id], step)]
            if execution.attempts.filter(
                step__in=allowed, pk__gt=approval.attempt_id, started_at__isnull=False
            ).exists():
                used.add(step_id)
    return frozenset(used)
