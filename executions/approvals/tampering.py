"""What runs is what was shown: an approval's files are compared again when the work that it allows begins."""

from collections.abc import Iterator

from executions.approvals.attachments import changed_file
from executions.engine.consent import holds_back
from executions.engine.retrying import reset_by_retry
from executions.engine.states import ApprovalState, State
from executions.models import Approval, Attempt, Execution
from executions.store.snapshots import steps_of
from flows.compiled import plan_of
from flows.spec.plan import AgentStep, ApprovalStep, RunStep
from flows.workspaces.write import write


def tampering(attempt: Attempt) -> str | None:
    """Why this attempt may not start, if a file has changed since it was approved."""
    guards = [each for each in _guarding(attempt.execution, attempt.step) if not _was_checked(attempt, each)]
    for approval in guards:
        if path := changed_file(attempt.execution, approval):
            return f"The file '{path}' has changed since '{approval.attempt.step}' approved it. A retry asks again."
    if guards:
        with write(alone=False):
            Attempt.objects.filter(pk=attempt.pk).update(files_checked=True)
    return None


def outdated_approvals(execution: Execution) -> frozenset[str]:
    """The approval steps that a person's retry must ask again, since a step that it resets would find other files."""
    again = reset_by_retry(plan_of(execution.version_id), steps_of(execution))
    guards = {approval for step_id in again for approval in _guarding(execution, step_id)}
    return frozenset(approval.attempt.step for approval in guards if changed_file(execution, approval))


def _was_checked(attempt: Attempt, approval: Approval) -> bool:
    """Only a step's first start is checked. Its own retries may find files that it changed itself."""
    if any(step.id == attempt.step for step in plan_of(attempt.execution.version_id).fan_outs):
        # Each pass reads the list anew, and its children have folders of their own.
        return False
    earlier = attempt.execution.attempts.filter(step=attempt.step, n__lt=attempt.n, files_checked=True)
    return earlier.filter(started_at__gte=approval.closed_at).exists()


def _guarding(execution: Execution, step_id: str) -> Iterator[Approval]:
    for guard_id, number in _guards(execution, step_id):
        given = Approval.objects.filter(attempt__execution=execution, state=ApprovalState.APPROVED)
        yield given.select_related("attempt").get(attempt__step=guard_id, attempt__n=number)


def _guards(execution: Execution, step_id: str) -> list[tuple[str, int]]:
    """The approvals with files that the step needs, and those further up that no program has acted on yet.

    So a sleep or a wait between an approval and a program leaves no gap.
    """
    plan = plan_of(execution.version_id)
    ancestors, own = plan.ancestors[step_id], plan.by_id[step_id]
    approvals = (step for step in plan.steps_of(ApprovalStep) if step.files and step.id in ancestors)
    # An alert must run even when a changed file is what went wrong.
    showing = [step.id for step in approvals if holds_back(step, own)]
    if not showing:
        return []
    steps = steps_of(execution)
    succeeded = {each for each in ancestors if steps[each].state is State.SUCCEEDED}
    checked = succeeded - {step.id for step in plan.handlers}
    programs = [each for each in checked if isinstance(plan.by_id[each], RunStep | AgentStep)]
    acted_on = frozenset[str]().union(*(plan.ancestors[each] for each in programs)) - set(own.needs)
    return [(each, steps[each].attempt) for each in showing if each in succeeded and each not in acted_on]
