"""Finding approval requests."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from executions.approvals.eligibility import approver_keys
from executions.approvals.releases import closure
from executions.approvals.shown import Mask
from executions.models import Approval, InboxEntry, Vote
from flows.compiled import plan_of
from flows.spec.plan import ApprovalStep
from flows.workspaces.errors import NotFoundError
from flows.workspaces.models import Member
from flows.workspaces.roles import Role


def approvals_of(member: Member) -> QuerySet[Approval]:
    return Approval.objects.filter(workspace=member.workspace)


def approvals_in(execution_id: int) -> QuerySet[Approval]:
    """For an execution that the caller has already found through a member."""
    return Approval.objects.filter(attempt__execution_id=execution_id)


def access_approval(member: Member, name: str) -> Approval:
    approval = approvals_of(member).select_related("attempt__execution").filter(name=name).first()
    if approval is None:
        raise NotFoundError(f"There is no approval '{name}' in this workspace.")
    return approval


def why_files_are_closed(member: Member, approval: Approval, mask: Mask) -> str | None:
    """A step's `files` were chosen to be shown, and its approvers must read them. Masking misses an encoded value."""
    if member.has_role(Role.ADMIN):
        return None
    execution, is_editor = approval.attempt.execution, member.has_role(Role.EDITOR)
    step = plan_of(execution.version_id).by_id[approval.attempt.step]
    if not is_editor and isinstance(step, ApprovalStep) and step.shows_work:
        return "Only editors and admins can open a checkpoint's files, since they are all of the work."
    is_approver = not approver_keys(member).isdisjoint(approval.approvers)
    if (mask.values.lost or not is_approver) and (reason := closure(execution, before=approval.created_at)):
        return reason
    if mask.values.lost and not is_editor:
        return (
            f"An earlier value of the secret {min(mask.values.lost)} is no longer known, so it cannot be masked. "
            "Only editors and admins can open these files."
        )
    return None


def waiting_for(
    member: Member, limit: int, after: tuple[datetime, int] | None = None, execution_id: int | None = None
) -> list[int]:
    """The ids of the open requests that this member can approve, soonest deadline first."""
    voted = Vote.objects.filter(approval_id=OuterRef("approval_id"), user=member.user, lapsed=False)
    entries = InboxEntry.objects.filter(~Exists(voted), workspace=member.workspace).exclude(
        Q(approval__barred=member.user) | Q(approval__barred_author=member.user)
    )
    if after:
        deadline, last_id = after
        entries = entries.filter(Q(expires_at__gt=deadline) | Q(approval_id__gt=last_id), expires_at__gte=deadline)
    if execution_id:
        entries = entries.filter(approval__attempt__execution_id=execution_id)
    # One short walk of the index for each way of being named, where an OR would sort every match.
    in_order = entries.order_by("expires_at", "approval_id").values_list("expires_at", "approval_id")
    found = {row for key in approver_keys(member) for row in in_order.filter(approver=key)[:limit]}
    return [approval_id for _, approval_id in sorted(found)[:limit]]
