"""Sending the work back: a step, and everything after it, runs again."""

from dataclasses import replace

from executions.engine.changes import AttemptChanged
from executions.engine.draft import Draft
from executions.engine.result import Restart
from executions.engine.snapshot import StepState
from executions.engine.states import State
from flows.spec.plan import ApprovalStep, GateStep, Step


def restart(draft: Draft, restarter: Step, result: Restart) -> None:
    """The restarter's attempt has succeeded. Its step goes back to `Pending` with the rest of the segment."""
    assert restarter.restart_from
    own = draft.steps[restarter.id]
    draft.changes.append(AttemptChanged(restarter.id, own.attempt, State.SUCCEEDED, result.reason, result.outputs))
    draft.steps[restarter.id] = replace(own, open=False, spent=own.spent + 1)

    cause = f"step '{restarter.id}' sent the work back to '{restarter.restart_from}'"
    targets, senders = set(draft.plan.entries(restarter.restart_from)), _senders(draft, restarter)
    for step in draft.plan.segment(restarter.restart_from):
        current = draft.steps[step.id]
        if current.open:
            draft.changes.append(AttemptChanged(step.id, current.attempt, State.CANCELLED, f"Stopped: {cause}."))
        fresh = StepState(
            reason=f"To run again: {cause}." if current.attempt else "",
            attempt=current.attempt,
            events_taken=current.events_taken,
            spent=_spent_after(step, current, result),
        )
        if step.id in targets:
            fresh = replace(fresh, feedback=result.feedback, feedback_from=senders)
        draft.set_step(step.id, fresh)


def _senders(draft: Draft, restarter: Step) -> dict[str, int]:
    """The attempts whose artifacts go back with the feedback. A gate or an approval sends those that it judged."""
    match restarter:
        case GateStep(reviewers=judged) | ApprovalStep(needs=judged):
            steps = [step_id for step_id in judged if draft.steps[step_id].state is State.SUCCEEDED]
        case _:
            steps = [restarter.id]
    return {step_id: draft.steps[step_id].attempt for step_id in steps if step_id in draft.plan.contracts}


def _spent_after(step: Step, current: StepState, result: Restart) -> int:
    if step.rules.retry_counts == "failures":
        return 0
    return min(current.spent, step.retry.max) if result.grants_attempts else current.spent
