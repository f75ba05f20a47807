"""Between an execution's row and the engine's snapshot of it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import compress
from operator import is_not
from typing import Any

from django.db.models import QuerySet

from executions.engine.result import Success
from executions.engine.snapshot import Snapshot, StepState
from executions.engine.states import ENDED, State
from executions.engine.step_json import JSON_FORM, JSON_KEY
from executions.engine.stored_form import Key, StoredForm, set_key
from executions.models import Attempt, Event, Execution
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.language.plan import WaitEventStep

_UNTOUCHED = StepState()
STEP_FORM = StoredForm(
    StepState,
    "StepState",
    Key("state", decode=State),
    Key("reason"),
    Key("outputs"),
    set_key("masked"),
    JSON_KEY,
    Key("attempt"),
    Key("open"),
    Key("due_at", encode=datetime.isoformat, decode=datetime.fromisoformat),
    Key("ended_at", encode=datetime.isoformat, decode=datetime.fromisoformat),
    Key("spent"),
    Key("rounds"),
    Key("events_taken"),
    Key("first_pass"),
    Key("note"),
    Key("feedback"),
    Key("feedback_from"),
    Key("remarks"),
    Key("unapproved"),
    Key("final"),
    Key("failure_rank"),
    Key("is_excused"),
)


@dataclass
class _Known:
    """An execution's steps as they were last read or written, stored and decoded. Few change from one to the next."""

    # One pair, so that no thread sees half of another's change.
    steps: tuple[Mapping[str, Any], Mapping[str, StepState]] = ({}, {})


@lru_cache(maxsize=256)
def _known(_execution_id: int) -> _Known:
    return _Known()


def steps_of(execution: Execution) -> dict[str, StepState]:
    """Every step, in the order written. The row holds only what differs from a step that has not begun."""
    stored, known = execution.steps, _known(execution.pk)
    earlier, decoded = known.steps
    if stored != earlier:
        decoded = {
            step_id: decoded[step_id] if data == earlier.get(step_id) else STEP_FORM.decode(data)
            for step_id, data in stored.items()
        }
    known.steps = stored, decoded
    return {**dict.fromkeys(plan_of(execution.version_id).by_id, _UNTOUCHED), **decoded}


def is_under_way(execution: Execution, attempt: Attempt) -> bool:
    step = STEP_FORM.decode(execution.steps[attempt.step])
    return step.open and step.attempt == attempt.n


def load_snapshot(execution: Execution) -> Snapshot:
    return snapshot_of(execution, _events_of(execution))


def snapshot_of(execution: Execution, events: Mapping[str, list[Success]]) -> Snapshot:
    """Build the snapshot from the row alone, with no query."""
    return Snapshot(
        name=execution.name,
        inputs=execution.inputs,
        variables=execution.variables,
        steps=steps_of(execution),
        state=State(execution.state),
        reason=execution.reason,
        outputs=execution.outputs,
        url=execution.url,
        started_by=execution.starter,
        started_at=execution.started_at,
        scheduled_at=execution.scheduled_at,
        behind_approval=execution.behind_approval,
        obeys_concurrency=execution.obeys_concurrency,
        held=bool(execution.held),
        paused_by=execution.paused_by,
        deadline=execution.deadline,
        timed_out_at=execution.timed_out_at,
        abandoned=execution.abandoned,
        events=events,
        load=execution.load,
    )


def store_snapshot(execution: Execution, before: Snapshot, after: Snapshot, now: datetime) -> dict[str, Any]:
    """Put `after` into the row, and return the columns that this changes."""
    changed = compress(after.steps, map(is_not, after.steps.values(), before.steps.values()))
    stored = execution.steps | {step_id: STEP_FORM.encode(after.steps[step_id]) for step_id in changed}
    _known(execution.pk).steps = stored, dict(zip(stored, map(after.steps.__getitem__, stored), strict=True))
    wanted = {
        "state": after.state.value,
        "reason": after.reason,
        "outputs": after.outputs,
        "deadline": after.deadline,
        "timed_out_at": after.timed_out_at,
        "abandoned": after.abandoned,
        "paused_by": after.paused_by,
        "due_at": after.next_due(),
        "started_at": execution.started_at or (None if after.state is State.PENDING else now),
        "finished_at": (execution.finished_at or now) if after.state in ENDED else None,
        "step_counts": {state.value: count for state, count in Counter(after.states()).items()},
        "steps": stored,
    }
    columns = {name: value for name, value in wanted.items() if getattr(execution, name) != value}
    vars(execution).update(columns)
    return columns


def _events_of(execution: Execution) -> dict[str, list[Success]]:
    events: dict[str, list[Success]] = defaultdict(list)
    if any(plan_of(execution.version_id).steps_of(WaitEventStep)):
        for name, data, json in _event_rows(execution.pk):
            events[name].append(Success(data, json=json and JSON_FORM.decode(json)))
    return events


@prepared
def _event_rows(execution_id: int) -> QuerySet[Event, tuple[str, Any, Any]]:
    return Event.objects.filter(execution=execution_id).values_list("name", "data", "json")
