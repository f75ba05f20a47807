"""What the passing of time does."""

from executions.engine.closing import close_attempt
from executions.engine.draft import Draft
from executions.engine.ending import time_out
from executions.engine.news import AttemptUnderWay
from executions.engine.opening import time_limit
from executions.engine.pausing import follow_attempt
from executions.engine.result import Failure, Result, Success, timed_out
from executions.engine.states import State
from flows.spec.durations import in_words
from flows.spec.plan import TIMED_OUT, AgentStep, ApprovalStep, SleepStep, Step, WaitEventStep


def run_timers(draft: Draft) -> None:
    deadline = draft.execution.deadline
    # An attempt that was due first ends first, however late the engine looks.
    horizon = min(draft.now, deadline or draft.now)
    for step in draft.plan.steps:
        current = draft.steps[step.id]
        if current.open and current.due_at and current.due_at <= horizon:
            _run_out(draft, step)
    if deadline and deadline <= draft.now:
        time_out(draft)
        # For the handlers that outlive the deadline.
        run_timers(draft)


def _run_out(draft: Draft, step: Step) -> None:
    if isinstance(step, AgentStep):
        # Only its wait for decisions is over. The model is told so, and goes on.
        follow_attempt(draft, AttemptUnderWay(step.id, draft.steps[step.id].attempt, State.PENDING))
    else:
        close_attempt(draft, step, _on_expiry(step))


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
    return timed_out(seconds)
