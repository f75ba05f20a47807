"""Approval rows as the API shows them."""

from typing import get_args

from django.db.models import Prefetch, QuerySet

from console.api.schemas.approvals import Approval, Briefing, Evidence, RequestedCall, Vote
from console.presenters.executions import starting_trigger
from console.presenters.rounds import round_at
from executions import models
from executions.actions.approvals import may_open_files
from executions.approvals.eligibility import Verdict, obstacle, who_still_can
from executions.approvals.evidence import answer_digest, changes_between, evidence_of, requests_of_same_step
from executions.approvals.outlook import consequences
from executions.approvals.requests import terms_of
from flows.compiled import agent_of, plan_of
from flows.workspaces.models import Member

_MOST_NAMED = 50
_OWN_COLUMNS = [field.name for field in models.Approval._meta.concrete_fields]
_RELATED_COLUMNS = [
    f"attempt__{column}"
    for column in (
        "step",
        "execution__name",
        "execution__version",
        "execution__started_by__username",
        "execution__trigger_kind",
        "execution__trigger_name",
    )
]


def for_requests(rows: QuerySet[models.Approval]) -> QuerySet[models.Approval]:
    """Load what `request` reads, in a fixed number of queries."""
    return (
        rows.select_related("attempt__execution__started_by")
        .only(*_OWN_COLUMNS, *_RELATED_COLUMNS)
        .prefetch_related(
            Prefetch("votes", models.Vote.objects.select_related("user")), "attachments", "tool_call__receipt"
        )
    )


def request(member: Member, approval: models.Approval) -> Approval:
    execution, terms, hindrance = approval.attempt.execution, terms_of(approval), obstacle(member, approval)
    return Approval(
        name=approval.name,
        execution=execution.name,
        flow=plan_of(execution.version_id).name,
        step=approval.attempt.step,
        target=approval.target,
        tool_call=approval.tool_call and _requested(approval.tool_call),
        blocked=approval.is_for_block,
        note=approval.note,
        state=approval.state,
        digest=approval.digest,
        approvers=approval.approvers,
        quorum=approval.quorum,
        self_approval=approval.barred_id is None,
        restart_from=terms.restart_from,
        fields=terms.fields,
        files=list(approval.attachments.all()),
        can_open_files=may_open_files(member, approval),
        started_by=execution.started_by.username,
        trigger=starting_trigger(execution),
        created_at=approval.created_at,
        expires_at=None if approval.expires_at == models.NEVER else approval.expires_at,
        closed_at=approval.closed_at,
        votes=[_vote(vote) for vote in approval.votes.all()],
        can_decide=hindrance is None,
        cannot_decide_reason=hindrance and str(hindrance),
        decisions=[verdict for verdict in get_args(Verdict) if not obstacle(member, approval, verdict)],
    )


def briefing(member: Member, approval: models.Approval) -> Briefing:
    requests = requests_of_same_step(approval)
    place = requests.index(approval)
    previous = requests[place - 1] if place else None
    ahead, has_more = consequences(approval)
    people = who_still_can(approval).order_by("user__username").values_list("user__username", flat=True)
    return Briefing(
        inputs=approval.attempt.execution.inputs,
        evidence=[_evidence(attempt) for attempt in evidence_of(approval)],
        consequences=ahead,
        has_more_consequences=has_more,
        still_can=list(people[:_MOST_NAMED]),
        still_can_count=people.count(),
        round=round_at(approval.attempt.execution, approval.created_at),
        previous=previous and request(member, previous),
        changes=changes_between(previous, approval, opens_files=may_open_files(member, approval)) if previous else [],
        next=next((later.name for later in requests[place + 1 :]), None),
    )


def _requested(call: models.ToolCall) -> RequestedCall:
    agent = agent_of(call.receipt.agent_version_id)
    return RequestedCall(agent=agent.name, tool=call.tool, arguments=call.arguments, run=call.receipt.run, n=call.n)


def _vote(vote: models.Vote) -> Vote:
    return Vote(
        by=vote.user.username,
        decision=vote.decision,
        comment=vote.comment,
        fields=vote.fields,
        at=vote.at,
        lapsed=vote.lapsed,
    )


def _evidence(attempt: models.Attempt) -> Evidence:
    return Evidence(
        step=attempt.step,
        kind=plan_of(attempt.execution.version_id).by_id[attempt.step].kind,
        attempt=attempt.n,
        name=attempt.name,
        outputs=attempt.outputs,
        has_answer=bool(answer_digest(attempt)),
        artifacts=list(attempt.artifacts.all()),
    )
