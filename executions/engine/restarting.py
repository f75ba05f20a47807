"""Sending the work back: a step, and everything after it, runs again."""

from dataclasses import replace

from executions.engine.changes import AttemptChanged
from executions.engine.draft import Draft
from executions.engine.result import Restart
from executions.engine.snapshot import StepState
from executions.engine.states import State
from flows.spec.plan import Step


def restart(draft: Draft, restarter: Step, result: Restart) -> None:
    """The restarter's attempt has succeeded. Its step goes back to `Pending` with the rest of the segment."""
    assert restarter.restart_from
    own = draft.steps[restarter.id]
    draft.changes.append(AttemptChanged(restarter.id, own.attempt, State.SUCCEEDED, result.reason, result.outputs))
    draft.steps[restarter.id] = replace(own, open=False, spent=own.spent + 1)

    cause = f"step '{restarter.id}' sent the work back to '{restarter.restart_from}'"
    for step in draft.plan.segment(restarter.restart_from):
        current = draft.steps[step.id]
        if current.open:
            draft.changes.append(AttemptChanged(step.id, current.attempt, State.CANCELLED, f"Stopped: {cause}."))
        fresh = StepState(
            reason=f"To run again: {cause}." if current.attempt else "",
            attempt=current.attempt,
            events_taken=current.events_taken,
            spent=_spent_after(step, current, result),
            feedback=result.feedback if step.id == restarter.restart_from else "",
        )
        draft.set_step(step.id, fresh)


def _spent_after(step: Step, current: StepState, result: Restart) -> int:
    if step.rules.retry_counts == "failures":
        return 0
    return min(current.spent, step.retry.max) if result.grants_attempts else current.spent
