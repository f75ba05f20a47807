"""Who may decide a request, and why or why not. It is asked at the moment of deciding, never remembered."""

from typing import Literal

from django.db.models import QuerySet

from executions.approvals.requests import terms_of
from executions.approvals.voters import (
    Voter,
    free_seat,
    free_seats,
    is_barred,
    is_excluded,
    naming,
    seat_of,
    standing_votes,
    unmet_protection,
    voter_of,
    votes_to_be_had,
    who_has_voted,
)
from executions.engine.states import ApprovalState
from executions.models import Approval, Vote
from flows.base.errors import ConflictError, ForbiddenError
from flows.language.names import Approver
from flows.workspaces.models import Member
from flows.workspaces.people import able_members

Verdict = Literal["approve", "deny", "request_changes"]

_CLOSED_IN_WORDS = {ApprovalState.CHANGES_REQUESTED.value: "sent back for changes"}
_HOW_ADDED = {"escalation": "It was escalated to", "reassignment": "An admin reassigned it to"}


def open_vote_of(member: Member, approval: Approval) -> Vote | None:
    """The vote of the member, or of their delegate, on a request that still waits for the rest of its quorum."""
    own = (vote for vote in standing_votes(approval) if member.user_id in (vote.user_id, vote.on_behalf_of_id))
    return next(own, None) if approval.state == ApprovalState.PENDING else None


def obstacle(
    member: Member, approval: Approval, verdict: Verdict = "approve", voter: Voter | None = None
) -> ConflictError | ForbiddenError | None:
    """What keeps this member from this decision now, if anything. Give their `voter` if it has been read already."""
    if member.user.is_service:
        return ForbiddenError("A service account cannot decide. That takes a person.")
    voter, voted = voter or voter_of(member), who_has_voted(approval)
    seat = seat_of(voter, approval, voted)
    if is_askers_token(member, approval, seat.user_id if seat else None):
        return ForbiddenError("No token can decide a request that its own account asked. Sign in to the console.")
    if seat is None:
        return ForbiddenError(_why_no_seat(voter, approval))
    if approval.state != ApprovalState.PENDING:
        return ConflictError(f"This request is already {_CLOSED_IN_WORDS.get(approval.state, approval.state.lower())}.")
    if vote := open_vote_of(member, approval):
        who = "You have" if vote.user_id == member.user_id else "Your delegate has"
        return ConflictError(f"{who} already approved this request.")
    if seat.user_id in voted:
        return ConflictError(f"{seat.username}, for whom you cover, already has a vote on this request.")
    # Sending the work back would wipe other people's votes, and steer what they approve next.
    if verdict != "deny" and not free_seat(voter, approval, voted):
        return ForbiddenError(f"{_why_only_deny(voter, approval, seat.username)} You can only deny it.")
    if verdict == "request_changes" and not terms_of(approval).restart_from:
        return ConflictError("This request has no `restart_from`, so there is nothing to send the work back to.")
    return None


def is_askers_token(member: Member, approval: Approval, absent_id: int | None = None) -> bool:
    """Whatever asks may be able to read the account's other tokens too."""
    is_by_token = member.token is not None and approval.is_ask
    return is_by_token and approval.attempt.execution.started_by_id in (member.user_id, absent_id)


def _why_no_seat(voter: Voter, approval: Approval) -> str:
    if is_excluded(voter.person, approval):
        return "This request excludes you, so someone else must decide it."
    if not voter.person.names.isdisjoint(approval.approvers):
        return f"This request chose you as {_either(approval.within)}, which you no longer are."
    if not voter.names.isdisjoint(approval.approvers):
        return "The person for whom you cover may not decide this request, so neither may you."
    return f"Only {_either(approval.approvers)} may decide this request."


def _why_only_deny(voter: Voter, approval: Approval, seat: str) -> str:
    if required := unmet_protection(voter.person, approval):
        return f"A protected secret or environment rests on this approval, and takes {required.in_words}."
    who = "You" if is_barred(voter.person, approval) else f"{seat}, for whom you cover,"
    return f"{who} started this execution or saved its trigger, so someone else must review it."


def _either(approvers: list[str]) -> str:
    return " or ".join(Approver(each).in_words for each in approvers)


def why_asked(voter: Voter, approval: Approval) -> str | None:
    """A sentence that says how the request came to this person, if it did."""
    seat = seat_of(voter, approval, who_has_voted(approval))
    if seat is None:
        return None
    if seat != voter.person:
        return f"You cover for {seat.username}."
    name = naming(seat, approval)[0]
    whom = "you" if name.username else f"the group {name.group}" if name.group else name.in_words
    if how := approval.added.get(name):
        return f"{_HOW_ADDED[how]} {whom}."
    if name.username:
        return "The flow chose you as it ran." if name in approval.computed else "It names you."
    return f"You are in {whom}." if name.group else f"You are {whom.replace('any ', 'a ')}."


def could_give_alone(member: Member, approval: Approval) -> bool:
    """In their own right: cover lets someone answer a request, and not skip one."""
    return approval.quorum == 1 and free_seat(Voter(voter_of(member).person), approval) is not None


def who_still_can(approval: Approval) -> QuerySet[Member]:
    """The people who can approve the request now, delegates included."""
    if approval.state != ApprovalState.PENDING:
        return Member.objects.none()
    return able_members(approval.workspace_id).filter(user__in=free_seats(approval, who_has_voted(approval)))


def is_stranded(approval: Approval) -> bool:
    """Whether the request is open, and too few people are left to approve it."""
    missing = approval.quorum - len(standing_votes(approval))
    return approval.state == ApprovalState.PENDING and votes_to_be_had(approval, who_has_voted(approval)) < missing
