"""The values on an approval's form. All that acts on an approval acts on the same ones."""

from collections.abc import Mapping

from executions.approvals.eligibility import standing_votes
from executions.approvals.requests import terms_of
from executions.engine.states import DONE, ApprovalState
from executions.models import Approval, Execution, Vote
from executions.store.snapshots import steps_of
from flows.compiled import plan_of
from flows.inputs import complete_form
from flows.workspaces.errors import ConflictError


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
    return next((step.id for step in later if steps[step.id].state in DONE), None)


def _check_same(fields: Mapping[str, str], vote: Vote, advice: str) -> None:
    if differing := [f"{name} as {value[:64]!r}" for name, value in vote.fields.items() if fields[name] != value]:
        raise ConflictError(f"{vote.user.username} approved with {', '.join(differing)}. {advice}")
