"""Who may decide a request. It is asked at the moment of deciding, never remembered."""

from typing import Literal

from django.db.models import Q, QuerySet

from executions.approvals.requests import terms_of
from executions.engine.states import ApprovalState
from executions.models import Approval, Vote
from flows.base.errors import ConflictError, ForbiddenError
from flows.language.names import Approver
from flows.workspaces.models import Member
from flows.workspaces.roles import Role

Verdict = Literal["approve", "deny", "request_changes"]

_ROLES_IN_WORDS = {"admin": "an admin", "editor": "an editor or admin", "viewer": "any member"}
_CLOSED_IN_WORDS = {ApprovalState.CHANGES_REQUESTED.value: "sent back for changes"}


def approver_keys(member: Member) -> set[Approver]:
    """Every way in which a request can name this member."""
    if member.user.is_service or not member.user.is_active:
        return set()
    return {Approver.for_user(member.user.username), *map(Approver.for_role, Role(member.role).included())}


def standing_votes(approval: Approval) -> list[Vote]:
    return [vote for vote in approval.votes.all() if not vote.lapsed]


def open_vote_of(member: Member, approval: Approval) -> Vote | None:
    """The member's vote to approve a request that still waits for the rest of its quorum."""
    own = (vote for vote in standing_votes(approval) if vote.user_id == member.user_id)
    return next(own, None) if approval.state == ApprovalState.PENDING else None


def obstacle(member: Member, approval: Approval, verdict: Verdict = "approve") -> ConflictError | ForbiddenError | None:
    """What keeps this member from this decision now, if anything."""
    if member.user.is_service:
        return ForbiddenError("A service account cannot decide. That takes a person.")
    # Whatever asks may be able to read the account's other tokens too.
    if member.token and approval.is_ask and approval.attempt.execution.started_by_id == member.user_id:
        return ForbiddenError("No token can decide a request that its own account asked. Sign in to the console.")
    if approver_keys(member).isdisjoint(approval.approvers):
        who = " or ".join(_in_words(Approver(each)) for each in approval.approvers)
        return ForbiddenError(f"Only {who} may decide this request.")
    if approval.state != ApprovalState.PENDING:
        return ConflictError(f"This request is already {_CLOSED_IN_WORDS.get(approval.state, approval.state.lower())}.")
    if open_vote_of(member, approval):
        return ConflictError("You have already approved this request.")
    # Sending the work back would wipe other people's votes, and steer what they approve next.
    if verdict != "deny" and member.user_id in (approval.barred_id, approval.barred_author_id):
        return ForbiddenError(
            "You started this execution or saved its trigger, so someone else must review it. You can only deny it."
        )
    if verdict == "request_changes" and not terms_of(approval).restart_from:
        return ConflictError("This request has no `restart_from`, so there is nothing to send the work back to.")
    return None


def _in_words(approver: Approver) -> str:
    return _ROLES_IN_WORDS[approver.role] if approver.role else approver.username or approver


def could_give_alone(member: Member, approval: Approval) -> bool:
    is_barred = member.user_id in (approval.barred_id, approval.barred_author_id)
    return approval.quorum == 1 and not is_barred and not approver_keys(member).isdisjoint(approval.approvers)


def named_members(approval: Approval) -> QuerySet[Member]:
    """The people whom the request names, by role or by name, as things stand."""
    approvers = list(map(Approver, approval.approvers))
    roles = [role for role in Role if any(each.includes(Approver.for_role(role)) for each in approvers)]
    names = [each.username for each in approvers if each.username]
    people = Member.objects.filter(workspace_id=approval.workspace_id, user__is_active=True, user__is_service=False)
    return people.filter(Q(role__in=roles) | Q(user__username__in=names))


def who_still_can(approval: Approval) -> QuerySet[Member]:
    if approval.state != ApprovalState.PENDING:
        return Member.objects.none()
    ruled_out = [approval.barred_id, approval.barred_author_id, *(vote.user_id for vote in standing_votes(approval))]
    return named_members(approval).exclude(user_id__in=[pk for pk in ruled_out if pk])
