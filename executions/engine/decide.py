"""The engine's one entry point: it applies the time and engine events. It is pure, with no database and no clock."""

from collections.abc import Sequence
from datetime import datetime
from typing import assert_never

from msgspec.structs import replace

from executions.engine.advancing import advance_steps
from executions.engine.changes import AttemptChanged, EngineOutput
from executions.engine.closing import close_attempt
from executions.engine.ending import abandon, cancel, conclude, time_out
from executions.engine.events import (
    Abandoned,
    Admitted,
    AttemptEnded,
    AttemptUnderWay,
    Cancel,
    EngineEvent,
    Paused,
    Resumed,
    RetryAsked,
)
from executions.engine.opening import begin, begin_or_queue, time_limit
from executions.engine.result import Failure, Result, Success, timed_out
from executions.engine.retrying import retry
from executions.engine.snapshot import Snapshot
from executions.engine.states import UNDER_WAY, State
from executions.engine.working_copy import WorkingCopy
from flows.language.plan import (
    TIMED_OUT,
    AgentStep,
    ApprovalStep,
    FlowStep,
    GateStep,
    Plan,
    RunStep,
    SleepStep,
    Step,
    WaitEventStep,
)
from flows.language.wording import in_words


def decide(plan: Plan, before: Snapshot, now: datetime, events: Sequence[EngineEvent] = ()) -> EngineOutput:
    """Work out all that follows from the time and the engine events."""
    copy = WorkingCopy(plan, before, now)
    # Time comes first, so that a decision after its deadline is late even if nobody had looked yet.
    # But a call that times out must not be tried again before the engine hears what its child has done.
    for event in filter(_has_acted, events):
        _apply(copy, event)
    _run_timers(copy)
    for event in events:
        _apply(copy, event)
    if copy.execution.state is State.PENDING and not copy.execution.held:
        begin_or_queue(copy)
    if copy.execution.state in UNDER_WAY:
        advance_steps(copy)
        conclude(copy)
    return copy.decision()


def _apply(copy: WorkingCopy, event: EngineEvent) -> None:
    match event:
        case RetryAsked():
            retry(copy, event)
        case Admitted() if copy.execution.state is State.PENDING:
            begin(copy)
        case Cancel() if not copy.ended:
            cancel(copy, event.reason)
        case Abandoned() if not (copy.ended or copy.execution.abandoned):
            abandon(copy, event)
        case Paused() if copy.execution.state in UNDER_WAY:
            copy.execution = replace(copy.execution, paused_by=event.by)
        case Resumed():
            copy.execution = replace(copy.execution, paused_by="")
        case AttemptEnded() if _is_current(copy, event):
            close_attempt(copy, copy.plan.by_id[event.step], event.result)
        case AttemptUnderWay() if _is_current(copy, event):
            _follow_attempt(copy, event)


def _has_acted(event: EngineEvent) -> bool:
    return isinstance(event, AttemptEnded) and isinstance(event.result, Failure) and event.result.has_acted


def _is_current(copy: WorkingCopy, event: AttemptEnded | AttemptUnderWay) -> bool:
    step = copy.steps[event.step]
    return step.open and step.attempt == event.attempt


def _run_timers(copy: WorkingCopy) -> None:
    deadline = copy.execution.deadline
    # An attempt that was due first ends first, however late the engine looks.
    horizon = min(copy.now, deadline or copy.now)
    for step in copy.plan.steps if copy.execution.timed_steps() else ():
        current = copy.steps[step.id]
        if current.open and current.due_at and current.due_at <= horizon:
            _run_out(copy, step)
    if deadline and deadline <= copy.now:
        time_out(copy)
        # For the handlers that outlive the deadline.
        _run_timers(copy)


def _run_out(copy: WorkingCopy, step: Step) -> None:
    if isinstance(step, AgentStep) and step.for_each:
        # The wait of one of its items is over, which whoever keeps the items has seen to.
        copy.steps[step.id] = replace(copy.steps[step.id], due_at=None)
    elif isinstance(step, AgentStep):
        # Only its wait for decisions is over. The model is told so, and goes on.
        _follow_attempt(copy, AttemptUnderWay(step.id, copy.steps[step.id].attempt, State.PENDING))
    else:
        close_attempt(copy, step, _on_expiry(step))


def _on_expiry(step: Step) -> Result:
    seconds = time_limit(step) or 0
    match step:
        case SleepStep() if seconds == step.seconds:
            return Success()
        case ApprovalStep():
            return Failure(f"Nobody decided within {in_words(seconds)}.", retryable=False)
        case WaitEventStep():
            reason = f"The event '{step.name}' did not come within {in_words(seconds)}."
            goes_on = step.on_timeout == "continue"
            return Success({TIMED_OUT: "true"}, reason) if goes_on else Failure(reason, retryable=False)
        case RunStep() | AgentStep() | FlowStep() | GateStep() | SleepStep():
            return timed_out(seconds)
        case _:
            assert_never(step)


def _follow_attempt(copy: WorkingCopy, event: AttemptUnderWay) -> None:
    """Note that an open attempt now waits for people, or goes on again."""
    current = copy.steps[event.step]
    state = State.WAITING if event.state is State.WAITING else State.RUNNING
    if state is current.state:
        if event.until:
            copy.steps[event.step] = replace(current, due_at=event.until)
        return
    # A child's time limit runs on while it waits. An agent's is kept by its worker.
    due_at = None if event.state is State.PENDING else event.until or current.due_at
    copy.changes.append(AttemptChanged(event.step, event.attempt, event.state))
    copy.set_step(event.step, replace(current, state=state, reason=event.reason, due_at=due_at))
