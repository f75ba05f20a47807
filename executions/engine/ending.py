"""The execution's own state, which follows from its steps."""

from dataclasses import replace

from executions.engine.closing import cancel_step
from executions.engine.draft import Draft
from executions.engine.states import ENDED, UNDER_WAY, State
from flows.spec.expressions.evaluation import TooLongError


def stop_execution(draft: Draft, state: State, reason: str, cause: str) -> None:
    """End the execution now. `cause` tells each unfinished step why."""
    for step in draft.plan.steps:
        standing = draft.steps[step.id].state
        if standing not in ENDED:
            cancel_step(draft, step.id, f"{'Stopped' if standing in UNDER_WAY else 'Not started'}: {cause}.")
    draft.move_execution(state, reason)


def first_failure(draft: Draft) -> str | None:
    failed = [step_id for step_id, step in draft.steps.items() if step.state is State.FAILED]
    return min(failed, key=lambda step_id: draft.steps[step_id].ended_at or draft.now, default=None)


def must_stop(draft: Draft) -> bool:
    return draft.plan.on_failure == "stop" and first_failure(draft) is not None


def conclude(draft: Draft) -> None:
    states = {step.state for step in draft.steps.values()}
    failed = first_failure(draft)
    if failed and (states <= ENDED or must_stop(draft)):
        reason = f"Step '{failed}' failed. {draft.steps[failed].reason}"
        stop_execution(draft, State.FAILED, reason, f"step '{failed}' failed")
    elif states <= ENDED:
        _succeed(draft)
    elif State.RUNNING in states:
        draft.move_execution(State.RUNNING)
    else:
        waits = [step.id for step in draft.plan.steps if draft.steps[step.id].state is State.WAITING]
        waiting = next((step_id for step_id in waits if draft.steps[step_id].is_blocked), waits[0])
        draft.move_execution(State.WAITING, f"{draft.steps[waiting].reason.removesuffix('.')} (step '{waiting}').")


def _succeed(draft: Draft) -> None:
    try:
        draft.execution = replace(draft.execution, outputs=draft.render_each(draft.plan.outputs))
    except TooLongError as error:
        draft.move_execution(State.FAILED, f"The flow's outputs could not be computed. {error}")
    else:
        draft.move_execution(State.SUCCEEDED)
