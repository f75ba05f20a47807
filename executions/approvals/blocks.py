"""A blocked step has a request in the inbox for as long as it is blocked. Approving that is a retry."""

from executions.approvals.requests import close_request, publish_request
from executions.digests import digest_of
from executions.engine.snapshot import StepState
from executions.engine.states import ApprovalState
from executions.models import Approval, Execution
from executions.store.journal import Journal


def follow_block(execution: Execution, step_id: str, step: StepState, journal: Journal) -> None:
    """For a step that has just changed, and was blocked before that or is now."""
    earlier = Approval.objects.filter(attempt__execution=execution, attempt__step=step_id, is_for_block=True)
    for request in earlier.filter(state=ApprovalState.PENDING):
        close_request(request, ApprovalState.CANCELLED, "The step is no longer blocked.", journal)
    if not step.is_blocked:
        return
    attempt = execution.attempts.get(step=step_id, n=step.attempt)
    target = f"Step '{step_id}' is blocked. Retry it?\n\n{_explanation(attempt.report) or step.reason}"
    request = Approval(
        attempt=attempt,
        is_for_block=True,
        name=execution.name_within(step_id, f"blocked-{earlier.count() + 1}"),
        approvers=["role:editor"],
        digest=digest_of(target),
        target=target,
        note="A retry grants one more attempt, with your comment as feedback. Refusing it cancels the execution.",
    )
    publish_request(request, [], journal)


def _explanation(report: dict[str, str] | None) -> str:
    """All that the step itself said, of which its reason holds only a line."""
    if report is None or report["status"] != "blocked":
        return ""
    return "\n\n".join(filter(None, (report["summary"], report["feedback"])))
