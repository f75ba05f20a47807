"""What the journal keeps of each call of the engine, as JSON, so that the execution can be replayed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from executions.engine.changes import AttemptChanged, AttemptOpened, EngineOutput, StepChanged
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
from executions.engine.result import Blocked, Failure, Restart, Result, Success
from executions.engine.snapshot import Snapshot
from executions.engine.states import ENDED, State
from executions.engine.step_json import JSON_KEY
from executions.engine.stored_form import Key, StoredForm, set_key
from executions.simulation.backtest.fingerprints import fingerprinter_of
from flows.language.plan import Plan

Note = dict[str, Any]

FORMS: tuple[StoredForm[Any], ...] = (
    StoredForm(
        Success, "Success", Key("outputs"), Key("reason"), Key("summary"), Key("feedback"), set_key("masked"), JSON_KEY
    ),
    StoredForm(
        Failure,
        "Failure",
        Key("reason"),
        Key("retryable"),
        Key("outputs"),
        Key("has_acted"),
        JSON_KEY,
        Key("retry_after"),
    ),
    StoredForm(Restart, "Restart", Key("feedback"), Key("reason"), Key("outputs"), Key("grants_attempts")),
    StoredForm(Blocked, "Blocked", Key("reason")),
    StoredForm(Abandoned, "Abandoned", Key("reason"), Key("timed_out"), Key("seconds")),
    StoredForm(Admitted, "Admitted"),
    StoredForm(Cancel, "Cancel", Key("reason")),
    StoredForm(Paused, "Paused", Key("by")),
    StoredForm(Resumed, "Resumed"),
    StoredForm(
        RetryAsked,
        "RetryAsked",
        Key("step"),
        Key("feedback"),
        set_key("outdated"),
        Key("even_if_cancelled"),
        set_key("used"),
    ),
)
_BY_NAME = {form.name: form for form in FORMS}
_BY_KIND = {form.kind: form for form in FORMS}


def note_of(plan: Plan, before: Snapshot, now: datetime, events: Sequence[EngineEvent], output: EngineOutput) -> Note:
    results = {(item.step, item.attempt): item.result for item in events if isinstance(item, AttemptEnded)}
    changes = output.changes
    closed = [(each.step, each.attempt) for each in changes if isinstance(each, AttemptChanged) and each.state in ENDED]
    timers = (before.deadline, *(step.due_at for step in before.timed_steps()))
    note = {
        "at": now.isoformat(),
        "opened": [
            (each.step, each.attempt, fingerprinter_of(plan, each.step).of(each.work))
            for each in changes
            if isinstance(each, AttemptOpened)
        ],
        # With no result, the engine closed it: by a timer, an event or a stop.
        "closed": [(*attempt, _encoded(results[attempt]) if attempt in results else None) for attempt in closed],
        # Whether an attempt runs or waits changes nothing in a replay.
        "acts": [_encoded(item) for item in events if not isinstance(item, AttemptEnded | AttemptUnderWay)],
        "timers": [due.isoformat() for due in timers if due and due <= now],
        "turned": [
            (each.step, each.state)
            for each in changes
            if isinstance(each, StepChanged) and each.state in (State.SKIPPED, State.FAILED)
        ],
    }
    return {key: value for key, value in note.items() if value}


def decoded(data: Sequence[Any]) -> Any:
    """Decode a stored engine event or result."""
    name, values = data
    return _BY_NAME[name].decode(values)


def _encoded(item: EngineEvent | Result) -> tuple[str, dict[str, Any]]:
    form = _BY_KIND[type(item)]
    return form.name, form.encode(item)
