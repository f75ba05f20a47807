"""An execution's beginning, which `concurrency` can put off until it is admitted."""

from dataclasses import replace

from executions.engine.draft import Draft
from executions.engine.snapshot import Snapshot
from executions.engine.states import State
from flows.spec.expressions.evaluation import render
from flows.spec.plan import Plan

_SHOWN_CHARACTERS = 80


def key_of(plan: Plan, execution: Snapshot) -> str:
    """Raises EvaluationError."""
    assert plan.concurrency
    return render(plan.concurrency.key, execution.scope(plan.concurrency.key.names()))


def begin(draft: Draft) -> None:
    draft.execution = replace(draft.execution, deadline=draft.after(draft.plan.timeout_seconds))
    draft.move_execution(State.RUNNING)


def begin_or_queue(draft: Draft) -> None:
    if draft.plan.concurrency and draft.execution.takes_turns:
        key = key_of(draft.plan, draft.execution)[:_SHOWN_CHARACTERS]
        which = f" for '{key}'" if key else ""
        draft.move_execution(State.PENDING, f"Queued: the flow runs {draft.plan.concurrency.limit} at a time{which}.")
    else:
        begin(draft)
