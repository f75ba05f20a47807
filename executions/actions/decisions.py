"""Deciding an approval request: the votes, the values on its form, and what follows for its step."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from executions.actions.access import access_approval
from executions.approvals.attachments import changed_files
from executions.approvals.eligibility import Verdict, named_members, obstacle, open_vote_of, standing_votes
from executions.approvals.masking import ShownRequest, shown
from executions.approvals.protection import check_feedback
from executions.approvals.requests import close_request, replace_request, terms_of
from executions.engine.events import AttemptEnded, AttemptUnderWay, Cancel, RetryAsked
from executions.engine.result import Failure, Result, decision_outputs, decision_result, outputs_problem
from executions.engine.states import ApprovalState, State
from executions.models import Approval, ApprovalKind, Execution, Vote
from executions.models.snapshots import steps_of
from executions.store.transition import Transition, begin_transition
from flows.base.errors import ConflictError, InvalidError
from flows.compiled import agent_of, plan_of
from flows.definitions.inputs import complete_form
from flows.workspaces import audit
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
    # The digest of the request as the person read it.
    digest: str | None = None


def decide_approval(member: Member, name: str, decision: Decision) -> None:
    approval = access_approval(member, name)
    view = shown(approval)

    # Cancelling and expiry take this lock too, so neither can slip between the check and the vote.
    with begin_transition(approval.attempt.execution_id, member.user) as transition:
        approval.refresh_from_db(fields=["state"])
        _lapse_votes(transition, approval)
        if error := obstacle(
            access_member(member.user, member.workspace.name, token=member.token), approval, decision.verdict
        ):
            raise error
        if decision.digest not in (None, view.digest):
            raise ConflictError("This is not the request that you read: its digest differs. Read it again.")
        if path := next((file.path for file in changed_files(transition.execution, approval.attachments.all())), None):
            advice = _ask_again(transition, approval, path)
        else:
            _vote(transition, approval, member, decision, view)
    # Outside the transition, so that the new request is committed.
    if path:
        raise ConflictError(f"The file '{path}' changed after this request was made, so nothing was decided. {advice}")


def withdraw_vote(member: Member, name: str) -> None:
    """Take back this member's vote. The journal and the audit log still show that it was given."""
    approval = access_approval(member, name)
    with begin_transition(approval.attempt.execution_id, member.user) as transition:
        approval.refresh_from_db(fields=["state"])
        if approval.state != ApprovalState.PENDING:
            raise ConflictError("This request is no longer open, so its votes stay as they are.")
        if not (vote := open_vote_of(member, approval)):
            raise ConflictError("You have no vote on this request.")
        vote.delete()
        standing = f"{len(standing_votes(approval))} of {approval.quorum}"
        _note(transition, approval, f"{member.user.username} withdrew their approval: {standing}.")
        audit.record(member.workspace, member.user, "approval.withdraw", approval.name)


def lapse_votes_of(user: User, workspace: Workspace, **_: object) -> None:
    """Void the open votes of someone who is no longer an approver, after a removal, a disabling or a change of role."""
    votes = user.votes.filter(lapsed=False, approval__workspace=workspace, approval__state=ApprovalState.PENDING)
    for vote in votes.select_related("approval__attempt").order_by("approval__attempt__execution_id"):
        with begin_transition(vote.approval.attempt.execution_id) as transition:
            vote.approval.refresh_from_db(fields=["state"])
            _lapse_votes(transition, vote.approval)


def _lapse_votes(transition: Transition, approval: Approval) -> None:
    if approval.state != ApprovalState.PENDING:
        return
    for vote in approval.votes.filter(lapsed=False).exclude(user__in=named_members(approval).values("user")):
        vote.lapsed = True
        vote.save(update_fields=["lapsed"])
        _note(transition, approval, f"The vote of {vote.user.username} has lapsed, as they are no longer an approver.")


def _ask_again(transition: Transition, approval: Approval, path: str) -> str:
    try:
        return f"Read its replacement, {replace_request(approval, path, transition.journal).name}."
    except InvalidError as error:
        transition.apply(AttemptEnded(approval.attempt.step, approval.attempt.n, Failure(str(error), retryable=False)))
        return str(error)


def _vote(transition: Transition, approval: Approval, member: Member, decision: Decision, view: ShownRequest) -> None:
    if approval.kind == ApprovalKind.BLOCK and decision.verdict == "approve":
        check_feedback(member, transition.execution, approval.attempt.step, decision.comment)
    earlier = standing_votes(approval)
    fields = agreed_fields(transition.execution, approval, decision.fields) if decision.verdict == "approve" else {}
    vote = Vote(
        approval=approval,
        user=member.user,
        decision=decision.verdict,
        comment=decision.comment,
        fields=fields,
        at=transition.now,
    )
    state, result = _effect_of(vote, earlier)
    vote.save()
    audit.record(member.workspace, member.user, f"approval.{vote.decision}", approval.name, _audit_detail(vote, view))

    if decision.verdict == "approve" and len(earlier) + 1 < approval.quorum:
        _note(transition, approval, f"Approved by {member.user.username}: {len(earlier) + 1} of {approval.quorum}.")
    else:
        close_request(approval, state, decision.comment, transition.journal)
        _act_on(transition, approval, result, decision.comment)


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
    if vote.approval.is_ask:
        detail |= {"flow": "", "details": vote.approval.details}
    if call := vote.approval.tool_call:
        agent = agent_of(call.receipt.agent_version_id).name
        detail["tool_call"] = {"agent": agent, "tool": call.tool, "arguments": mask.text(call.arguments)}
    return detail


def _act_on(transition: Transition, approval: Approval, result: Result, comment: str) -> None:
    """A blocked step is retried, and an approval step ends. An agent goes on once none of its calls is undecided."""
    attempt = approval.attempt
    if approval.kind == ApprovalKind.BLOCK:
        transition.apply(Cancel(result.reason) if isinstance(result, Failure) else RetryAsked(attempt.step, comment))
    elif approval.kind == ApprovalKind.STEP:
        transition.apply(AttemptEnded(attempt.step, attempt.n, result))
    elif not attempt.approvals.filter(state=ApprovalState.PENDING).exists():
        transition.apply(transition.report(attempt, AttemptUnderWay(attempt.step, attempt.n, State.PENDING)))


def _effect_of(vote: Vote, earlier: list[Vote]) -> tuple[ApprovalState, Result]:
    """The request's state and the attempt's result, if this vote is the last. Raises InvalidError if it cannot be."""
    username, comment = vote.user.username, vote.comment
    voters = [each.user.username for each in (*earlier, vote)] if vote.decision == "approve" else [username]
    if outputs_problem(decision_outputs(voters, comment, vote.fields)):
        raise InvalidError("The comment and the form become the step's outputs: keep them under 4 KiB, with no NUL.")
    if vote.decision == "request_changes" and not comment.strip():
        raise InvalidError("Say in the comment what should change. The step that runs again is given it.")
    return _STATES[vote.decision], decision_result(vote.decision, voters, comment, vote.fields)


def _note(transition: Transition, approval: Approval, text: str) -> None:
    transition.journal.add("approval", approval.state, text, approval.attempt.step, approval.attempt.n)


def agreed_fields(execution: Execution, approval: Approval, given: Mapping[str, str]) -> dict[str, str]:
    fields = complete_form(terms_of(approval).fields, given)
    if not fields:
        return fields
    for vote in standing_votes(approval)[:1]:
        _check_same(fields, vote, "Give the same, or deny.")
    if kept := _kept_step(execution, approval):
        granted = Vote.objects.filter(approval__state=ApprovalState.APPROVED, lapsed=False)
        last = granted.filter(approval__attempt__execution=execution, approval__attempt__step=approval.attempt.step)
        for vote in last.order_by("-pk")[:1]:
            _check_same(fields, vote, f"Step '{kept}' has acted on that, so give the same, or deny and start again.")
    return fields


def _kept_step(execution: Execution, approval: Approval) -> str | None:
    """A retry can ask an approval again while it keeps the steps that followed the first answer."""
    steps, (_, *later) = steps_of(execution), plan_of(execution.version_id).segment(approval.attempt.step)
    return next((step.id for step in later if steps[step.id].is_done), None)


def _check_same(fields: Mapping[str, str], vote: Vote, advice: str) -> None:
    if differing := [f"{name} as {value[:64]!r}" for name, value in vote.fields.items() if fields[name] != value]:
        raise ConflictError(f"{vote.user.username} approved with {', '.join(differing)}. {advice}")
