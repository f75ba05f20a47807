"""The engine's one entry point: it applies the time and engine events. It is pure, with no database and no clock."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import assert_never

from executions.engine.advancing import advance_steps
from executions.engine.changes import AttemptChanged, EngineOutput
from executions.engine.closing import close_attempt
from executions.engine.ending import abandon, cancel, conclude, time_out
from executions.engine.events import Abandoned, Admitted, AttemptEnded, AttemptUnderWay, Cancel, EngineEvent, RetryAsked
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
    for item in filter(_has_acted, events):
        _hear(copy, item)
    run_timers(copy)
    for item in events:
        _hear(copy, item)
    if copy.execution.state is State.PENDING and not copy.execution.held:
        begin_or_queue(copy)
    if copy.execution.state in UNDER_WAY:
        advance_steps(copy)
        conclude(copy)
    return copy.decision()


def _hear(copy: WorkingCopy, item: EngineEvent) -> None:
    match item:
        case RetryAsked():
            retry(copy, item)
        case Admitted() if copy.execution.state is State.PENDING:
            begin(copy)
        case Cancel() if not copy.ended:
            cancel(copy, item.reason)
        case Abandoned() if not (copy.ended or copy.execution.abandoned):
            abandon(copy, item)
        case AttemptEnded() if _is_current(copy, item):
            close_attempt(copy, copy.plan.by_id[item.step], item.result)
        case AttemptUnderWay() if _is_current(copy, item):
            follow_attempt(copy, item)


def _has_acted(item: EngineEvent) -> bool:
    return isinstance(item, AttemptEnded) and isinstance(item.result, Failure) and item.result.has_acted


def _is_current(copy: WorkingCopy, item: AttemptEnded | AttemptUnderWay) -> bool:
    step = copy.steps[item.step]
    return step.open and step.attempt == item.attempt


def run_timers(copy: WorkingCopy) -> None:
    deadline = copy.execution.deadline
    # An attempt that was due first ends first, however late the engine looks.
    horizon = min(copy.now, deadline or copy.now)
    for step in copy.plan.steps:
        current = copy.steps[step.id]
        if current.open and current.due_at and current.due_at <= horizon:
            _run_out(copy, step)
    if deadline and deadline <= copy.now:
        time_out(copy)
        # For the handlers that outlive the deadline.
        run_timers(copy)


def _run_out(copy: WorkingCopy, step: Step) -> None:
    if isinstance(step, AgentStep):
        # Only its wait for decisions is over. The model is told so, and goes on.
        follow_attempt(copy, AttemptUnderWay(step.id, copy.steps[step.id].attempt, State.PENDING))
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


def follow_attempt(copy: WorkingCopy, item: AttemptUnderWay) -> None:
    """Note that an open attempt now waits for people, or goes on again."""
    current = copy.steps[item.step]
    state = State.WAITING if item.state is State.WAITING else State.RUNNING
    if state is current.state:
        return
    # A child's time limit runs on while it waits. An agent's is kept by its worker.
    due_at = None if item.state is State.PENDING else item.until or current.due_at
    copy.changes.append(AttemptChanged(item.step, item.attempt, item.state))
    copy.set_step(item.step, replace(current, state=state, reason=item.reason, due_at=due_at))
