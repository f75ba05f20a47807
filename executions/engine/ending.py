"""The execution's own state, which follows from its steps."""

from collections.abc import Iterable
from dataclasses import replace

from executions.engine.closing import cancel_step
from executions.engine.draft import Draft
from executions.engine.news import Abandoned
from executions.engine.result import timed_out
from executions.engine.states import ENDED, UNDER_WAY, State
from flows.spec.expressions.evaluation import EvaluationError
from flows.spec.plan import Step


def cancel(draft: Draft, reason: str) -> None:
    draft.execution = replace(draft.execution, abandoned="")
    _stop_execution(draft, State.CANCELLED, reason, "the execution was cancelled")


def abandon(draft: Draft, news: Abandoned) -> None:
    """Handlers run as they would if the steps stood in the caller. The execution then ends as cancelled."""
    execution = replace(draft.execution, abandoned=news.reason)
    if not execution.timed_out_at:
        seconds = min(filter(None, (news.seconds, draft.plan.timeout_seconds)), default=None)
        execution = replace(
            execution, timed_out_at=draft.now if news.timed_out else None, deadline=draft.after(seconds)
        )
    draft.execution = execution
    if execution.state in UNDER_WAY and _has_handlers_left(draft):
        draft.move_execution(State.RUNNING, news.reason)
    else:
        _stop_execution(draft, State.CANCELLED, news.reason, _cause_of_stop(draft))


def _stop_execution(draft: Draft, state: State, reason: str, cause: str) -> None:
    """End the execution now, handlers and all. `cause` tells each unfinished step why."""
    _cancel_unfinished(draft, draft.plan.steps, cause)
    draft.move_execution(state, reason)


def must_stop(draft: Draft) -> bool:
    """Whether only handlers may go on."""
    if draft.execution.timed_out_at or draft.execution.abandoned:
        return True
    return draft.plan.on_failure == "stop" and State.FAILED in [step.state for step in draft.steps.values()]


def stop_all_but_handlers(draft: Draft) -> None:
    _cancel_unfinished(draft, (step for step in draft.plan.steps if not step.is_handler), _cause_of_stop(draft))


def _cause_of_stop(draft: Draft) -> str:
    execution = draft.execution
    if execution.abandoned:
        return "its caller no longer waits for it"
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
    before = draft.execution
    deadline = draft.after(draft.plan.timeout_seconds)
    draft.execution = replace(before, timed_out_at=before.timed_out_at or draft.now, deadline=deadline)
    if before.abandoned:
        _stop_execution(draft, State.CANCELLED, before.abandoned, "the time for handlers ran out")
    elif before.timed_out_at or not _has_handlers_left(draft):
        _stop_execution(draft, State.FAILED, _timed_out(draft), "the execution timed out")
    else:
        stop_all_but_handlers(draft)


def _has_handlers_left(draft: Draft) -> bool:
    return any(draft.steps[step.id].state not in ENDED for step in draft.plan.handlers)


def _timed_out(draft: Draft) -> str:
    return timed_out(draft.plan.timeout_seconds or 0).reason


def _finish(draft: Draft) -> None:
    if draft.execution.abandoned:
        draft.move_execution(State.CANCELLED, draft.execution.abandoned)
    elif draft.execution.timed_out_at:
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
