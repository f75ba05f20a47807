"""Approval rows as the API shows them."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import get_args

from django.db.models import Prefetch, QuerySet

from console.presenters.executions import glance, starting_trigger
from console.presenters.rounds import round_at
from console.schemas.approvals import Approval, Briefing, ComingEscalation, Evidence, RequestedCall, Vote
from executions import models
from executions.actions.access import why_files_are_closed
from executions.actions.asks import may_cancel
from executions.approvals.eligibility import Verdict, is_stranded, obstacle, open_vote_of, who_still_can, why_asked
from executions.approvals.evidence import answer_digest, changes_between, evidence_of, requests_of_same_step
from executions.approvals.masking import Mask, mask_of, shown
from executions.approvals.requests import terms_of
from executions.approvals.search import shown_inputs
from executions.approvals.upcoming_steps import Consequence, consequences
from executions.approvals.voters import Voter, voter_of
from executions.models import ApprovalKind
from flows.base.errors import NotFoundError
from flows.compiled import agent_of, plan_of
from flows.language.preview import Piece
from flows.workspaces.models import Member

_MOST_NAMED = 50
_OWN_COLUMNS = [field.name for field in models.Approval._meta.concrete_fields]
_RELATED_COLUMNS = [
    f"attempt__{column}"
    for column in (
        "step",
        "execution__name",
        "execution__version",
        "execution__flow__name",
        "execution__workspace",
        "execution__created_at",
        "execution__pins",
        "execution__inputs",
        "execution__started_by__username",
        "execution__trigger_kind",
        "execution__trigger_name",
    )
]


def for_requests(rows: QuerySet[models.Approval]) -> QuerySet[models.Approval]:
    """Load what `request` reads, in a fixed number of queries. Masking adds a few where a flow names secrets."""
    return (
        rows.select_related("attempt__execution__started_by", "attempt__execution__flow")
        .only(*_OWN_COLUMNS, *_RELATED_COLUMNS)
        .prefetch_related(_votes(), Prefetch("attachments", to_attr="listed_attachments"), "tool_call__receipt")
    )


def request(member: Member, approval: models.Approval, voter: Voter | None = None) -> Approval:
    """A listing reads the member's `voter` once, for all its rows."""
    if voter is None:
        # A copy, since the caller's row would otherwise keep these votes for good.
        voter, approval = voter_of(member), copy(approval)
        vars(approval)["listed_votes"] = approval.all_votes()
    execution, terms = approval.attempt.execution, terms_of(approval)
    hindrances = {verdict: obstacle(member, approval, verdict, voter) for verdict in get_args(Verdict)}
    hindrance = hindrances["approve"]
    view = shown(approval)
    closed = why_files_are_closed(member, approval, view.mask, voter) if view.files else None
    return Approval(
        name=approval.name,
        execution="" if approval.is_ask else execution.name,
        flow="" if approval.is_ask else execution.flow.name,
        step="" if approval.is_ask else approval.attempt.step,
        target=view.target,
        details=approval.details,
        labels=approval.labels,
        glance=glance(shown_inputs(approval, view.mask)),
        tool_call=approval.tool_call and _requested(approval.tool_call, view.mask),
        blocked=approval.kind == ApprovalKind.BLOCK,
        note=view.note,
        state=approval.state,
        digest=view.digest,
        approvers=approval.approvers,
        excluded=list(map(view.mask.text, approval.excluded)),
        escalations=[] if approval.closed_at else _coming(approval),
        why_you=why_asked(voter, approval),
        quorum=approval.quorum,
        self_approval=approval.barred_id is None,
        restart_from=terms.restart_from,
        fields=terms.fields,
        files=view.files,
        can_open_files=closed is None,
        cannot_open_files_reason=closed,
        started_by=execution.started_by.username,
        trigger=starting_trigger(execution),
        created_at=approval.created_at,
        expires_at=None if approval.expires_at == models.NEVER else approval.expires_at,
        closed_at=approval.closed_at,
        votes=[_vote(vote) for vote in approval.all_votes()],
        can_decide=hindrance is None,
        cannot_decide_reason=hindrance and str(hindrance),
        decisions=[verdict for verdict, error in hindrances.items() if not error],
        can_withdraw=open_vote_of(member, approval) is not None,
        can_cancel=approval.is_ask and approval.closed_at is None and may_cancel(member, approval),
    )


def _votes() -> "Prefetch[str]":
    return Prefetch("votes", models.Vote.objects.select_related("user", "on_behalf_of"), to_attr="listed_votes")


def _coming(approval: models.Approval) -> list[ComingEscalation]:
    levels = map(ComingEscalation.model_validate, approval.escalations)
    return [level for level in levels if level.at < approval.expires_at]


def briefing(member: Member, approval: models.Approval) -> Briefing:
    requests = requests_of_same_step(approval)
    if approval not in requests:
        raise NotFoundError("The execution was deleted.")
    place = requests.index(approval)
    previous = requests[place - 1] if place else None
    ahead, has_more = consequences(approval)
    people = who_still_can(approval).order_by("user__username").values_list("user__username", flat=True)
    execution, attempts = approval.attempt.execution, evidence_of(approval)
    mask, given = mask_of(execution), {} if approval.is_ask else execution.inputs
    inputs = _masked(given, mask)
    shown_ahead = [_consequence(each, mask, is_call=approval.kind == ApprovalKind.TOOL_CALL) for each in ahead]
    evidence = [_evidence(attempt, mask) for attempt in attempts]
    hides_outputs = any(each.outputs != attempt.outputs for each, attempt in zip(evidence, attempts, strict=True))
    opens_files = previous is not None and not why_files_are_closed(member, approval, mask)
    return Briefing(
        inputs=inputs,
        evidence=evidence,
        consequences=shown_ahead,
        masked=hides_outputs or inputs != given or shown_ahead != ahead,
        has_more_consequences=has_more,
        still_can=list(people[:_MOST_NAMED]),
        still_can_count=people.count(),
        stranded=is_stranded(approval),
        round=round_at(execution, approval.created_at),
        previous=previous and request(member, previous),
        changes=changes_between(previous, approval, mask, opens_files=opens_files) if previous else [],
        next=next((later.name for later in requests[place + 1 :]), None),
    )


def _masked(values: Mapping[str, str], mask: Mask) -> dict[str, str]:
    return {name: mask.text(value) for name, value in values.items()}


def _consequence(step: Consequence, mask: Mask, *, is_call: bool) -> Consequence:
    """Show a step to come, masking only its values. A flow's text is open to members, and an approver must see it."""

    def piece(each: Piece) -> Piece:
        return replace(each, text=mask.text(each.text)) if is_call or each.kind == "value" else each

    details = [replace(detail, words=[list(map(piece, word)) for word in detail.words]) for detail in step.details]
    return replace(step, details=details)


def _requested(call: models.ToolCall, mask: Mask) -> RequestedCall:
    agent = agent_of(call.receipt.agent_version_id)
    arguments = mask.text(call.arguments)
    return RequestedCall(agent=agent.name, tool=call.tool, arguments=arguments, run=call.receipt.run, n=call.n)


def _vote(vote: models.Vote) -> Vote:
    return Vote(
        by=vote.user.username,
        on_behalf_of=vote.on_behalf_of and vote.on_behalf_of.username,
        decision=vote.decision,
        comment=vote.comment,
        fields=vote.fields,
        at=vote.at,
        lapsed=vote.lapsed,
    )


def _evidence(attempt: models.Attempt, mask: Mask) -> Evidence:
    return Evidence(
        step=attempt.step,
        kind=plan_of(attempt.execution.version_id).by_id[attempt.step].kind,
        attempt=attempt.n,
        name=attempt.name,
        outputs=_masked(attempt.outputs, mask),
        has_answer=bool(answer_digest(attempt)),
        artifacts=list(attempt.artifacts.all()),
    )
