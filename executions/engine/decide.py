"""The engine's one entry point. It is pure: no database, no clock, no processes."""

from collections.abc import Sequence
from datetime import datetime

from executions.engine.advancing import advance_steps
from executions.engine.changes import Decision
from executions.engine.closing import close_attempt
from executions.engine.draft import Draft
from executions.engine.ending import abandon, cancel, conclude
from executions.engine.news import Abandoned, Admitted, AttemptEnded, AttemptUnderWay, Cancel, News, RetryAsked
from executions.engine.pausing import follow_attempt
from executions.engine.queueing import begin, begin_or_queue
from executions.engine.result import Failure
from executions.engine.retrying import retry
from executions.engine.snapshot import Snapshot
from executions.engine.states import UNDER_WAY, State
from executions.engine.timers import run_timers
from flows.spec.plan import Plan


def decide(plan: Plan, before: Snapshot, now: datetime, news: Sequence[News] = ()) -> Decision:
    """Work out all that follows from the time and the news."""
    draft = Draft(plan, before, now)
    # Time comes first, so that a decision after its deadline is late even if nobody had looked yet.
    # But a call that times out must not be tried again before the engine hears what its child has done.
    for item in filter(_has_acted, news):
        _hear(draft, item)
    run_timers(draft)
    for item in news:
        _hear(draft, item)
    if draft.execution.state is State.PENDING and not draft.execution.held:
        begin_or_queue(draft)
    if draft.execution.state in UNDER_WAY:
        advance_steps(draft)
        conclude(draft)
    return draft.decision()


def _hear(draft: Draft, item: News) -> None:
    match item:
        case RetryAsked():
            retry(draft, item)
        case Admitted() if draft.execution.state is State.PENDING:
            begin(draft)
        case Cancel() if not draft.ended:
            cancel(draft, item.reason)
        case Abandoned() if not (draft.ended or draft.execution.abandoned):
            abandon(draft, item)
        case AttemptEnded() if _is_current(draft, item):
            close_attempt(draft, draft.plan.by_id[item.step], item.result)
        case AttemptUnderWay() if _is_current(draft, item):
            follow_attempt(draft, item)


def _has_acted(item: News) -> bool:
    return isinstance(item, AttemptEnded) and isinstance(item.result, Failure) and item.result.has_acted


def _is_current(draft: Draft, item: AttemptEnded | AttemptUnderWay) -> bool:
    step = draft.steps[item.step]
    return step.open and step.attempt == item.attempt
