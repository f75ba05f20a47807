"""Deciding an approval request: the votes, the values on its form, and what follows for its step."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import Q

from executions.actions.access import access_approval
from executions.approvals.attachments import changed_files
from executions.approvals.eligibility import Verdict, is_askers_token, is_stranded, obstacle, open_vote_of
from executions.approvals.masking import ShownRequest, shown
from executions.approvals.protection import check_feedback
from executions.approvals.requests import close_request, replace_request, terms_of
from executions.approvals.routing import ROUTE, add_approvers, escalate_if_due
from executions.approvals.search import add_values
from executions.approvals.voters import lapsing_votes, seat_of, standing_votes, voter_of, votes_to_be_had, who_has_voted
from executions.engine.events import AttemptEnded, AttemptUnderWay, Cancel, RetryAsked
from executions.engine.result import Failure, Result, decision_outputs, decision_result, outputs_problem
from executions.engine.states import ApprovalState, State
from executions.models import Approval, ApprovalKind, Execution, Vote
from executions.models.snapshots import steps_of
from executions.store.transition import Transition, begin_transition
from flows.base import rows
from flows.base.errors import ActionError, ConflictError, ForbiddenError, InvalidError
from flows.compiled import agent_of, plan_of
from flows.definitions.inputs import complete_form
from flows.workspaces import audit
from flows.workspaces.members import access_member
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.people import check_approvers
from flows.workspaces.roles import Role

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
    # For the audit log, if it came neither from the console nor from the API.
    through: str = ""


def decide_approval(member: Member, name: str, decision: Decision) -> None:
    approval = access_approval(member, name)
    view = shown(approval)

    # Cancelling and expiry take this lock too, so neither can slip between the check and the vote.
    with begin_transition(approval.attempt.execution_id, member.user) as transition:
        _bring_up_to_date(transition, approval)
        member = access_member(member.user, member.workspace.name, token=member.token)
        voter = voter_of(member)
        if error := obstacle(member, approval, decision.verdict, voter):
            raise error
        if decision.digest not in (None, view.digest):
            raise ConflictError("This is not the request that you read: its digest differs. Read it again.")
        if path := next((file.path for file in changed_files(transition.execution, approval.all_attachments())), None):
            advice = _ask_again(transition, approval, path)
        else:
            seat = seat_of(voter, approval, who_has_voted(approval))
            absent_id = seat.user_id if seat and seat != voter.person else None
            _vote(transition, approval, member, absent_id, decision, view)
    # Outside the transition, so that the new request is committed.
    if path:
        raise ConflictError(f"The file '{path}' changed after this request was made, so nothing was decided. {advice}")


def decide_together(
    member: Member, verdict: Verdict, comment: str, digests: Sequence[tuple[str, str]]
) -> list[str | None]:
    """Decide each named request by itself, against its own digest. Returns why each was refused, if it was."""

    def refusal(name: str, digest: str) -> str | None:
        try:
            if verdict == "approve" and terms_of(access_approval(member, name)).fields:
                return "This request has a form, so approve it by itself."
            decide_approval(member, name, Decision(verdict, comment, digest=digest))
        except ActionError as error:
            return str(error)
        return None

    return [refusal(name, digest) for name, digest in digests]


def withdraw_vote(member: Member, name: str) -> None:
    """Take back this member's vote. The journal and the audit log still show that it was given."""
    approval = access_approval(member, name)
    with begin_transition(approval.attempt.execution_id, member.user) as transition:
        rows.refresh(approval, "state")
        if approval.state != ApprovalState.PENDING:
            raise ConflictError("This request is no longer open, so its votes stay as they are.")
        if not (vote := open_vote_of(member, approval)):
            raise ConflictError("You have no vote on this request.")
        vote.delete()
        standing = f"{len(standing_votes(approval))} of {approval.quorum}"
        _note(transition, approval, f"{member.user.username} withdrew their approval: {standing}.")
        audit.record(member.workspace, member.user, "approval.withdraw", approval.name)


def reassign_approval(admin: Member, name: str, to: Sequence[str]) -> None:
    """Add approvers to a request that too few can approve. Its bans and protections hold for them too."""
    check_approvers(to)
    approval = access_approval(admin, name)
    with begin_transition(approval.attempt.execution_id, admin.user) as transition:
        access_member(admin.user, admin.workspace.name, Role.ADMIN, admin.token)
        _bring_up_to_date(transition, approval)
        if is_askers_token(admin, approval):
            raise ForbiddenError("No token can reassign a request that its own account asked. Sign in to the console.")
        if not is_stranded(approval):
            raise ConflictError("Only an open request that too few people can approve can be reassigned.")
        voted = who_has_voted(approval)
        before = votes_to_be_had(approval, voted)
        add_approvers(approval, to, "reassignment", transition.journal)
        if votes_to_be_had(approval, voted) <= before:
            required = "".join(f" A protection takes `{each}`." for each in approval.required)
            raise InvalidError(f"None of these could approve it. Name a member whom it does not bar.{required}")
        audit.record(admin.workspace, admin.user, "approval.reassign", approval.name, {"to": list(to)})


def escalate_approval(approval_id: int) -> None:
    if approval := Approval.objects.select_related("attempt").filter(pk=approval_id).first():
        with begin_transition(approval.attempt.execution_id) as transition:
            _bring_up_to_date(transition, approval)


def lapse_votes_of(user: User, workspace: Workspace, **_: object) -> None:
    """Void the open votes of someone who is no longer an approver, after a removal, a disabling or a change of role."""
    lapse_votes_of_all([user.pk], workspace)


def lapse_votes_of_all(user_ids: Collection[int], workspace: Workspace, **_: object) -> None:
    theirs = Vote.objects.filter(Q(user__in=user_ids) | Q(on_behalf_of__in=user_ids), lapsed=False)
    voted_on = workspace.approvals.filter(state=ApprovalState.PENDING, pk__in=theirs.values("approval"))
    for approval in voted_on.select_related("attempt").order_by("attempt__execution_id"):
        with begin_transition(approval.attempt.execution_id) as transition:
            _bring_up_to_date(transition, approval)


def _bring_up_to_date(transition: Transition, approval: Approval) -> None:
    """Read the request again under its lock, escalate it if that is due, and void the votes that no longer stand."""
    rows.refresh(approval, "state", *ROUTE)
    if approval.state != ApprovalState.PENDING:
        return
    # Time does this, and not the person who happens to be acting.
    actor, transition.journal.actor = transition.journal.actor, ""
    escalate_if_due(approval, transition.journal)
    transition.journal.actor = actor
    for vote in lapsing_votes(approval):
        vote.lapsed = True
        vote.save(update_fields=["lapsed"])
        _note(transition, approval, f"The vote of {vote.user.username} has lapsed, as they are no longer an approver.")


def _ask_again(transition: Transition, approval: Approval, path: str) -> str:
    try:
        return f"Read its replacement, {replace_request(approval, path, transition.journal).name}."
    except InvalidError as error:
        transition.apply(AttemptEnded(approval.attempt.step, approval.attempt.n, Failure(str(error), retryable=False)))
        return str(error)


def _vote(
    transition: Transition,
    approval: Approval,
    member: Member,
    absent_id: int | None,
    decision: Decision,
    view: ShownRequest,
) -> None:
    if approval.kind == ApprovalKind.BLOCK and decision.verdict == "approve":
        check_feedback(member, transition.execution, approval.attempt.step, decision.comment)
    earlier = standing_votes(approval)
    fields = agreed_fields(transition.execution, approval, decision.fields) if decision.verdict == "approve" else {}
    add_values(transition.execution, {("voter", member.user.username): ""})
    vote = Vote(
        approval=approval,
        user=member.user,
        on_behalf_of_id=absent_id,
        decision=decision.verdict,
        comment=decision.comment,
        fields=fields,
        at=transition.now,
    )
    state, result = _effect_of(vote, earlier)
    rows.insert(vote)
    detail = {**_audit_detail(vote, view), **({"through": decision.through} if decision.through else {})}
    audit.record(member.workspace, member.user, f"approval.{vote.decision}", approval.name, detail)

    if decision.verdict == "approve" and len(earlier) + 1 < approval.quorum:
        _note(transition, approval, f"Approved by {_signature(vote)}: {len(earlier) + 1} of {approval.quorum}.")
    else:
        close_request(approval, state, decision.comment, transition.journal)
        _act_on(transition, approval, result, decision.comment)


def _signature(vote: Vote) -> str:
    return vote.user.username + (f" for {vote.on_behalf_of.username}" if vote.on_behalf_of else "")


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
    if vote.on_behalf_of:
        detail["on_behalf_of"] = vote.on_behalf_of.username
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
    counted, comment = [*earlier, vote] if vote.decision == "approve" else [vote], vote.comment
    voters, who = [each.user.username for each in counted], ", ".join(map(_signature, counted))
    if outputs_problem(decision_outputs(voters, comment, vote.fields)):
        raise InvalidError("The comment and the form become the step's outputs: keep them under 4 KiB, with no NUL.")
    if vote.decision == "request_changes" and not comment.strip():
        raise InvalidError("Say in the comment what should change. The step that runs again is given it.")
    return _STATES[vote.decision], decision_result(vote.decision, voters, comment, vote.fields, who)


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
