"""Deciding a request."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from executions.actions.approvals import access_approval
from executions.approvals.attachments import changed_files
from executions.approvals.eligibility import Verdict, named_members, obstacle, open_vote_of, standing_votes
from executions.approvals.forms import agreed_fields
from executions.approvals.releases import check_feedback
from executions.approvals.requests import close_request, replace_request
from executions.approvals.shown import ShownRequest, shown
from executions.engine.news import AttemptEnded, AttemptUnderWay, Cancel, RetryAsked
from executions.engine.outputs import outputs_problem
from executions.engine.result import Failure, Result
from executions.engine.states import ApprovalState, State
from executions.engine.verdicts import decision_outputs, decision_result
from executions.models import Approval, Vote
from executions.store.transition import Transition, transition
from flows.compiled import agent_of, plan_of
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError, InvalidError
from flows.workspaces.members import access_member
from flows.workspaces.models import Member, User, Workspace

_STATES = {
    "approve": ApprovalState.APPROVED,
    "deny": ApprovalState.DENIED,
    "request_changes": ApprovalState.CHANGES_REQUESTED,
}


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    comment: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    # Of the request as the person read it.
    digest: str | None = None


def decide_approval(member: Member, name: str, decision: Decision) -> None:
    approval = access_approval(member, name)
    view = shown(approval)

    # Cancelling and expiry take this lock too, so neither can slip between the check and the vote.
    with transition(approval.attempt.execution_id, member.user) as door:
        approval.refresh_from_db(fields=["state"])
        _lapse_votes(door, approval)
        if error := obstacle(access_member(member.user, member.workspace.name), approval, decision.verdict):
            raise error
        if decision.digest not in (None, view.digest):
            raise ConflictError("This is not the request that you read: its digest differs. Read it again.")
        if path := next((file.path for file in changed_files(door.execution, approval.attachments.all())), None):
            advice = _ask_again(door, approval, path)
        else:
            _vote(door, approval, member, decision, view)
    # Outside the transition, so that the new request is committed.
    if path:
        raise ConflictError(f"The file '{path}' changed after this request was made, so nothing was decided. {advice}")


def withdraw_vote(member: Member, name: str) -> None:
    """The journal and the audit log keep that it was given."""
    approval = access_approval(member, name)
    with transition(approval.attempt.execution_id, member.user) as door:
        approval.refresh_from_db(fields=["state"])
        if approval.state != ApprovalState.PENDING:
            raise ConflictError("This request is no longer open, so its votes stay as they are.")
        if not (vote := open_vote_of(member, approval)):
            raise ConflictError("You have no vote on this request.")
        vote.delete()
        standing = f"{len(standing_votes(approval))} of {approval.quorum}"
        _note(door, approval, f"{member.user.username} withdrew their approval: {standing}.")
        audit.record(member.workspace, member.user, "approval.withdraw", approval.name)


def lapse_votes_of(user: User, workspace: Workspace, **_: object) -> None:
    """Runs when someone is removed, disabled or given another role."""
    votes = user.votes.filter(lapsed=False, approval__workspace=workspace, approval__state=ApprovalState.PENDING)
    for vote in votes.select_related("approval__attempt").order_by("approval__attempt__execution_id"):
        with transition(vote.approval.attempt.execution_id) as door:
            vote.approval.refresh_from_db(fields=["state"])
            _lapse_votes(door, vote.approval)


def _lapse_votes(door: Transition, approval: Approval) -> None:
    if approval.state != ApprovalState.PENDING:
        return
    for vote in approval.votes.filter(lapsed=False).exclude(user__in=named_members(approval).values("user")):
        vote.lapsed = True
        vote.save(update_fields=["lapsed"])
        _note(door, approval, f"The vote of {vote.user.username} has lapsed, as they are no longer an approver.")


def _ask_again(door: Transition, approval: Approval, path: str) -> str:
    try:
        return f"Read its replacement, {replace_request(approval, path, door.journal).name}."
    except InvalidError as error:
        door.tell(AttemptEnded(approval.attempt.step, approval.attempt.n, Failure(str(error), retryable=False)))
        return str(error)


def _vote(door: Transition, approval: Approval, member: Member, decision: Decision, view: ShownRequest) -> None:
    if approval.is_for_block and decision.verdict == "approve":
        check_feedback(member, door.execution, approval.attempt.step, decision.comment)
    earlier = standing_votes(approval)
    fields = agreed_fields(door.execution, approval, decision.fields) if decision.verdict == "approve" else {}
    vote = Vote(
        approval=approval,
        user=member.user,
        decision=decision.verdict,
        comment=decision.comment,
        fields=fields,
        at=door.now,
    )
    state, result = _outcome(vote, earlier)
    vote.save()
    audit.record(member.workspace, member.user, f"approval.{vote.decision}", approval.name, _audit_detail(vote, view))

    if decision.verdict == "approve" and len(earlier) + 1 < approval.quorum:
        _note(door, approval, f"Approved by {member.user.username}: {len(earlier) + 1} of {approval.quorum}.")
    else:
        close_request(approval, state, decision.comment, door.journal)
        _act_on(door, approval, result, decision.comment)


def _audit_detail(vote: Vote, view: ShownRequest) -> audit.Detail:
    """What was asked and answered, whole, since the entry outlasts the execution."""
    mask = view.mask
    detail: dict[str, object] = {
        "flow": plan_of(mask.execution.version_id).name,
        "question": view.target,
        "comment": mask.text(vote.comment),
        "fields": {name: mask.text(value) for name, value in vote.fields.items()},
        "digest": view.digest,
    }
    if call := vote.approval.tool_call:
        agent = agent_of(call.receipt.agent_version_id).name
        detail["tool_call"] = {"agent": agent, "tool": call.tool, "arguments": mask.text(call.arguments)}
    return detail


def _act_on(door: Transition, approval: Approval, result: Result, comment: str) -> None:
    """A blocked step is retried, and an approval step ends. An agent goes on once none of its calls is undecided."""
    attempt = approval.attempt
    if approval.is_for_block:
        door.tell(Cancel(result.reason) if isinstance(result, Failure) else RetryAsked(attempt.step, comment))
    elif not approval.tool_call_id:
        door.tell(AttemptEnded(attempt.step, attempt.n, result))
    elif not attempt.approvals.filter(state=ApprovalState.PENDING).exists():
        door.tell(AttemptUnderWay(attempt.step, attempt.n, State.PENDING))


def _outcome(vote: Vote, earlier: list[Vote]) -> tuple[ApprovalState, Result]:
    """What follows if this vote is the last. Raises InvalidError if it could not be."""
    username, comment = vote.user.username, vote.comment
    voters = [each.user.username for each in (*earlier, vote)] if vote.decision == "approve" else [username]
    if outputs_problem(decision_outputs(voters, comment, vote.fields)):
        raise InvalidError("The comment and the form become the step's outputs: keep them under 4 KiB, with no NUL.")
    if vote.decision == "request_changes" and not comment.strip():
        raise InvalidError("Say in the comment what should change. The step that runs again is given it.")
    return _STATES[vote.decision], decision_result(vote.decision, voters, comment, vote.fields)


def _note(door: Transition, approval: Approval, text: str) -> None:
    door.journal.add("approval", approval.state, text, approval.attempt.step, approval.attempt.n)
