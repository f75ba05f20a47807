"""Approval rows as the API shows them."""

from django.db.models import Prefetch, QuerySet

from console.api.schemas.approvals import Approval, Vote
from executions import models
from executions.actions.approvals import obstacle
from flows.workspaces.models import Member


def for_requests(rows: QuerySet[models.Approval]) -> QuerySet[models.Approval]:
    """Load what `request` reads, in a fixed number of queries."""
    executions = models.Execution.objects.select_related("flow", "started_by").defer(*models.Execution.LARGE_COLUMNS)
    votes = models.Vote.objects.select_related("user")
    return rows.select_related("attempt").prefetch_related(
        Prefetch("attempt__execution", executions), Prefetch("votes", votes)
    )


def request(member: Member, approval: models.Approval) -> Approval:
    execution, hindrance = approval.attempt.execution, obstacle(member, approval)
    return Approval(
        name=approval.name,
        execution=execution.name,
        flow=execution.flow.name,
        step=approval.attempt.step,
        target=approval.target,
        note=approval.note,
        state=approval.state,
        digest=approval.digest,
        approvers=approval.approvers.split(),
        started_by=execution.started_by.username,
        created_at=approval.created_at,
        expires_at=None if approval.expires_at == models.NEVER else approval.expires_at,
        closed_at=approval.closed_at,
        votes=[
            Vote(by=vote.user.username, decision=vote.decision, comment=vote.comment, at=vote.at)
            for vote in approval.votes.all()
        ],
        can_decide=hindrance is None,
        cannot_decide_reason=hindrance and str(hindrance),
    )
