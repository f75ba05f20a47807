"""An open attempt that waits for people, or goes on again."""

from dataclasses import replace

from executions.engine.changes import AttemptChanged
from executions.engine.draft import Draft
from executions.engine.news import AttemptUnderWay
from executions.engine.states import State


def follow_attempt(draft: Draft, item: AttemptUnderWay) -> None:
    current = draft.steps[item.step]
    state = State.WAITING if item.state is State.WAITING else State.RUNNING
    if state is current.state:
        return
    # A child's time limit runs on while it waits. An agent's is kept by its worker.
    due_at = None if item.state is State.PENDING else item.until or current.due_at
    draft.changes.append(AttemptChanged(item.step, item.attempt, item.state))
    draft.set_step(item.step, replace(current, state=state, reason=item.reason, due_at=due_at))
