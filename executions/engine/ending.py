"""The execution's own state, which follows from its steps."""

from collections.abc import Iterable
from dataclasses import replace

from executions.engine.closing import cancel_step
from executions.engine.draft import Draft
from executions.engine.result import timed_out
from executions.engine.states import ENDED, UNDER_WAY, State
from flows.spec.expressions.evaluation import EvaluationError
from flows.spec.plan import Step


def stop_execution(draft: Draft, state: State, reason: str, cause: str) -> None:
    """End the execution now, handlers and all. `cause` tells each unfinished step why."""
    _cancel_unfinished(draft, draft.plan.steps, cause)
    draft.move_execution(state, reason)


def must_stop(draft: Draft) -> bool:
    """Whether only handlers may go on."""
    if draft.execution.timed_out_at:
        return True
    return draft.plan.on_failure == "stop" and State.FAILED in [step.state for step in draft.steps.values()]


def stop_all_but_handlers(draft: Draft) -> None:
    _cancel_unfinished(draft, (step for step in draft.plan.steps if not step.is_handler), _cause_of_stop(draft))


def _cause_of_stop(draft: Draft) -> str:
    execution = draft.execution
    return "the execution timed out" if execution.timed_out_at else f"step '{execution.first_failed()}' failed"


def _cancel_unfinished(draft: Draft, steps: Iterable[Step], cause: str) -> None:
    for step in steps:
        standing = draft.steps[step.id].state
        if standing not in ENDED:
            cancel_step(draft, step.id, f"{'Stopped' if standing in UNDER_WAY else 'Not started'}: {cause}.")


def conclude(draft: Draft) -> None:
    states = {step.state for step in draft.steps.values()}
    if states <= ENDED:
        _finish(draft)
    elif State.RUNNING in states:
        draft.move_execution(State.RUNNING, f"Running handlers: {_cause_of_stop(draft)}." if must_stop(draft) else "")
    else:
        waiting = draft.execution.foremost_wait()
        assert waiting
        draft.move_execution(State.WAITING, f"{draft.steps[waiting].reason.removesuffix('.')} (step '{waiting}').")


def time_out(draft: Draft) -> None:
    """Handlers get as long again as the execution had, so that one which hangs cannot keep it open for ever."""
    has_work_left = any(draft.steps[step.id].state not in ENDED for step in draft.plan.handlers)
    if draft.execution.timed_out_at or not has_work_left:
        stop_execution(draft, State.FAILED, _timed_out(draft), "the execution timed out")
    else:
        draft.execution = replace(
            draft.execution, timed_out_at=draft.now, deadline=draft.after(draft.plan.timeout_seconds)
        )
        stop_all_but_handlers(draft)


def _timed_out(draft: Draft) -> str:
    return timed_out(draft.plan.timeout_seconds or 0).reason


def _finish(draft: Draft) -> None:
    if draft.execution.timed_out_at:
        draft.move_execution(State.FAILED, _timed_out(draft))
    elif failure := draft.execution.failure():
        draft.move_execution(State.FAILED, failure)
    else:
        _succeed(draft)


def _succeed(draft: Draft) -> None:
    try:
        draft.execution = replace(draft.execution, outputs=draft.render_each(draft.plan.outputs))
    except EvaluationError as error:
        draft.move_execution(State.FAILED, f"The flow's outputs could not be computed. {error}")
    else:
        draft.move_execution(State.SUCCEEDED)
