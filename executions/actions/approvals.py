"""Finding and deciding approval requests."""

import operator
from functools import reduce
from typing import Literal

from django.db.models import Q, QuerySet

from executions.engine.news import AttemptEnded
from executions.engine.outputs import outputs_problem
from executions.engine.result import Failure, Result, Success
from executions.engine.states import ApprovalState
from executions.models import Approval
from executions.store.transition import transition
from flows.workspaces.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from flows.workspaces.members import access_member
from flows.workspaces.models import Member
from flows.workspaces.roles import Role

Verdict = Literal["approve", "deny"]

_ROLES_IN_WORDS = {"role:admin": "an admin", "role:editor": "an editor or admin", "role:viewer": "any member"}


def approvals_of(member: Member) -> QuerySet[Approval]:
    return Approval.objects.filter(workspace=member.workspace)


def waiting_for(member: Member) -> QuerySet[Approval]:
    names_member = reduce(operator.or_, (Q(approvers__contains=f" {key} ") for key in _approver_keys(member)))
    return approvals_of(member).filter(names_member, state=ApprovalState.PENDING)


def access_approval(member: Member, name: str) -> Approval:
    approval = approvals_of(member).select_related("attempt").filter(name=name).first()
    if approval is None:
        raise NotFoundError(f"There is no approval '{name}' in this workspace.")
    return approval


def obstacle(member: Member, approval: Approval) -> ConflictError | ForbiddenError | None:
    """What keeps this member from deciding now, if anything."""
    approvers = approval.approvers.split()
    if _approver_keys(member).isdisjoint(approvers):
        who = " or ".join(_ROLES_IN_WORDS.get(key, key.removeprefix("user:")) for key in approvers)
        return ForbiddenError(f"Only {who} may decide this request.")
    if approval.state != ApprovalState.PENDING:
        return ConflictError(f"This request is already {approval.state.lower()}.")
    return None


def decide_approval(member: Member, name: str, verdict: Verdict, comment: str = "", digest: str | None = None) -> None:
    approval = access_approval(member, name)
    attempt, username = approval.attempt, member.user.username
    result = _result_of(verdict, username, comment)

    # Cancelling and expiry take this lock too, so neither can slip between the check and the vote.
    with transition(attempt.execution_id, member.user) as door:
        approval.refresh_from_db()
        if error := obstacle(access_member(member.user, member.workspace.name), approval):
            raise error
        if digest not in (None, approval.digest):
            raise ConflictError("This is not the request that you read: its digest differs. Read it again.")

        approval.votes.create(user=member.user, decision=verdict, comment=comment, at=door.now)
        approval.state = ApprovalState.APPROVED if verdict == "approve" else ApprovalState.DENIED
        approval.closed_at = door.now
        approval.save(update_fields=["state", "closed_at"])
        door.journal.add("approval", approval.state, comment, attempt.step, attempt.n)
        door.tell(AttemptEnded(attempt.step, attempt.n, result))


def _approver_keys(member: Member) -> set[str]:
    return {f"user:{member.user.username}", *(f"role:{role}" for role in Role(member.role).included())}


def _result_of(verdict: Verdict, username: str, comment: str) -> Result:
    outputs = {"decided_by": username, "comment": comment}
    if outputs_problem(outputs):
        raise InvalidError(
            "A comment becomes one of the step's outputs, so it must be text of under 4 KiB with no NUL."
        )
    if verdict == "approve":
        return Success(outputs, f"Approved by {username}.")
    return Failure(f"Denied by {username}: {comment}" if comment else f"Denied by {username}.", retryable=False)
