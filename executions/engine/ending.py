"""The execution's own state, which follows from its steps."""

from collections.abc import Iterable

from msgspec.structs import replace

from executions.engine.closing import cancel_step
from executions.engine.events import Abandoned
from executions.engine.result import timed_out
from executions.engine.states import ENDED, UNDER_WAY, State
from executions.engine.working_copy import WorkingCopy
from flows.language.expressions.evaluation import EvaluationError
from flows.language.plan import Step


def cancel(copy: WorkingCopy, reason: str) -> None:
    copy.execution = replace(copy.execution, abandoned="")
    _stop_execution(copy, State.CANCELLED, reason, "the execution was cancelled")


def abandon(copy: WorkingCopy, event: Abandoned) -> None:
    """Stop a child that its caller no longer waits for. Its handlers run, and it then ends as cancelled."""
    execution = replace(copy.execution, abandoned=event.reason)
    if not execution.timed_out_at:
        seconds = min(filter(None, (event.seconds, copy.plan.timeout_seconds)), default=None)
        execution = replace(execution, timed_out_at=copy.now if event.timed_out else None, deadline=copy.after(seconds))
    copy.execution = execution
    if execution.state in UNDER_WAY and _has_handlers_left(copy):
        copy.move_execution(State.RUNNING, event.reason)
    else:
        _stop_execution(copy, State.CANCELLED, event.reason, _cause_of_stop(copy))


def _stop_execution(copy: WorkingCopy, state: State, reason: str, cause: str) -> None:
    """End the execution now, handlers and all. `cause` is each unfinished step's reason."""
    _cancel_unfinished(copy, copy.plan.steps, cause)
    copy.move_execution(state, reason)


def must_stop(copy: WorkingCopy) -> bool:
    """Whether only handlers may go on."""
    if copy.execution.timed_out_at or copy.execution.abandoned:
        return True
    return copy.plan.on_failure == "stop" and copy.execution.first_failed() is not None


def stop_all_but_handlers(copy: WorkingCopy) -> None:
    _cancel_unfinished(copy, (step for step in copy.plan.steps if not step.is_handler), _cause_of_stop(copy))


def _cause_of_stop(copy: WorkingCopy) -> str:
    execution = copy.execution
    if execution.abandoned:
        return "its caller no longer waits for it"
    return "the execution timed out" if execution.timed_out_at else f"step '{execution.first_failed()}' failed"


def _cancel_unfinished(copy: WorkingCopy, steps: Iterable[Step], cause: str) -> None:
    for step in steps:
        standing = copy.steps[step.id].state
        if standing not in ENDED:
            cancel_step(copy, step.id, f"{'Stopped' if standing in UNDER_WAY else 'Not started'}: {cause}.")


def conclude(copy: WorkingCopy) -> None:
    states = set(copy.execution.states())
    if states <= ENDED:
        _finish(copy)
    elif copy.execution.paused_by:
        is_running = any(step.open and step.state is State.RUNNING for step in copy.steps.values())
        copy.move_execution(State.RUNNING if is_running else State.WAITING, f"Paused by {copy.execution.paused_by}.")
    elif State.RUNNING in states:
        copy.move_execution(State.RUNNING, f"Running handlers: {_cause_of_stop(copy)}." if must_stop(copy) else "")
    else:
        waiting = copy.execution.foremost_wait()
        assert waiting
        copy.move_execution(State.WAITING, f"{copy.steps[waiting].reason.removesuffix('.')} (step '{waiting}').")


def time_out(copy: WorkingCopy) -> None:
    """Handlers get as long again as the execution had, so that one which hangs cannot keep it open for ever."""
    before = copy.execution
    deadline = copy.after(copy.plan.timeout_seconds)
    copy.execution = replace(before, timed_out_at=before.timed_out_at or copy.now, deadline=deadline)
    if before.abandoned:
        _stop_execution(copy, State.CANCELLED, before.abandoned, "the time for handlers ran out")
    elif before.timed_out_at or not _has_handlers_left(copy):
        _stop_execution(copy, State.FAILED, _timed_out(copy), "the execution timed out")
    else:
        stop_all_but_handlers(copy)


def _has_handlers_left(copy: WorkingCopy) -> bool:
    return any(copy.steps[step.id].state not in ENDED for step in copy.plan.handlers)


def _timed_out(copy: WorkingCopy) -> str:
    return timed_out(copy.plan.timeout_seconds or 0).reason


def _finish(copy: WorkingCopy) -> None:
    if copy.execution.abandoned:
        copy.move_execution(State.CANCELLED, copy.execution.abandoned)
    elif copy.execution.timed_out_at:
        copy.move_execution(State.FAILED, _timed_out(copy))
    elif failure := copy.execution.failure():
        copy.move_execution(State.FAILED, failure)
    else:
        _succeed(copy)


def _succeed(copy: WorkingCopy) -> None:
    try:
        copy.execution = replace(copy.execution, outputs=copy.render_each(copy.plan.outputs))
    except EvaluationError as error:
        copy.move_execution(State.FAILED, f"The flow's outputs could not be computed. {error}")
    else:
        copy.move_execution(State.SUCCEEDED)
