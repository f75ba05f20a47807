"""The checks on a protected secret while its execution runs. They trust no proof, and read the votes."""

from collections.abc import Mapping
from functools import partial

from executions.engine.states import ApprovalState, State
from executions.models import ArtifactRole, Execution, Vote
from executions.store.snapshots import steps_of
from flows.compiled import plan_of
from flows.pins import Pins, pinned, program_of, secrets_within
from flows.protection import saved_claimant
from flows.spec.plan import AgentStep, ApprovalStep
from flows.workspaces.errors import ForbiddenError
from flows.workspaces.models import Member
from flows.workspaces.roles import Role
from flows.workspaces.secrets import Protection, people_who_count, protections


def withholding(
    execution: Execution, step_id: str, secrets: set[str], protected: Mapping[str, Protection]
) -> str | None:
    """Why the step may not have one of these now. It may have been protected since the execution started."""
    for name in sorted(secrets & protected.keys()):
        claimant = saved_claimant(execution.workspace_id, execution.version_id, partial(pinned, execution.pins))
        if problem := claimant.problem_with_flows(protected[name]):
            return f"The secret {name} {problem}"
        if protected[name].flows is not None and _works_on_a_non_admins_tree(execution):
            return _no_worktree(name)
        if (role := protected[name].requires_approval_by) and not _stands_approved(execution, step_id, role):
            return f"The secret {name} takes an approval by `{role}`, and no one who has that role now has given one."
    return None


def check_feedback(member: Member, execution: Execution, step_id: str, feedback: str) -> None:
    """A retry's feedback joins an agent's prompt, where no approver has read it and no admin has saved it."""
    step = plan_of(execution.version_id).by_id[step_id]
    if not (feedback and isinstance(step, AgentStep)):
        return
    protected = protections(execution.workspace_id)
    for name in sorted(program_of(step, execution.pins).secrets() & protected.keys()):
        approver, flows = protected[name]
        role = Role(approver.removeprefix("role:")) if approver and flows is None else Role.ADMIN
        if not member.has_role(role):
            raise ForbiddenError(
                f"This agent is given the protected secret {name}, so adding to its prompt takes the role {role}. "
                "Retry it with no feedback."
            )


def check_worktree(member: Member, pins: Pins) -> None:
    """A working tree can hold code, which an admin's flow would load beside the secret that only that flow may have."""
    protected = protections(member.workspace_id)
    kept = sorted(name for name in secrets_within(pins) & protected.keys() if protected[name].flows is not None)
    if kept and not member.has_role(Role.ADMIN):
        raise ForbiddenError(_no_worktree(kept[0]))


def _no_worktree(secret: str) -> str:
    return f"The secret {secret} goes only to what an admin saved, so only an admin may give this flow a working tree."


def _works_on_a_non_admins_tree(execution: Execution) -> bool:
    admins = people_who_count(execution.workspace_id, "role:admin")
    has_tree = execution.artifacts.filter(role=ArtifactRole.WORKTREE).exists()
    return has_tree and not admins.filter(user=execution.started_by_id).exists()


def _stands_approved(execution: Execution, step_id: str, role: str) -> bool:
    """Only an approval's last attempt counts, so a vote from before a restart or a retry does not."""
    plan, steps = plan_of(execution.version_id), steps_of(execution)
    earlier = (step.id for step in plan.steps_of(ApprovalStep) if step.id in plan.ancestors[step_id])
    standing = {(approval, steps[approval].attempt) for approval in earlier if steps[approval].state is State.SUCCEEDED}
    votes = Vote.objects.filter(
        approval__attempt__execution=execution,
        approval__state=ApprovalState.APPROVED,
        decision="approve",
        lapsed=False,
        user__in=people_who_count(execution.workspace_id, role).values("user"),
    )
    return not standing.isdisjoint(votes.values_list("approval__attempt__step", "approval__attempt__n"))
