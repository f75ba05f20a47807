"""Between an execution's row and the engine's snapshot of it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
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


def steps_of(execution: Execution) -> dict[str, StepState]:
    """Every step, in the order written. The row holds only what differs from a step that has not begun."""
    stored, decoded = execution.steps, _decoded_steps(execution.pk)
    steps = dict.fromkeys(plan_of(execution.version_id).by_id, _UNTOUCHED)
    for step_id, data in stored.items():
        if (known := decoded.get(step_id)) is None or known[0] != data:
            known = decoded[step_id] = data, STEP_FORM.decode(data)
        steps[step_id] = known[1]
    return steps


@lru_cache(maxsize=64)
def _decoded_steps(_execution_id: int) -> dict[str, tuple[Any, StepState]]:
    """The steps as they were last read, stored and decoded. Few change from one transition to the next."""
    return {}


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
    changed = {
        step_id: STEP_FORM.encode(step) for step_id, step in after.steps.items() if step is not before.steps[step_id]
    }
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
        "step_counts": dict(Counter(step.state.value for step in after.steps.values())),
        "steps": execution.steps | changed,
    }
    columns = {name: value for name, value in wanted.items() if getattr(execution, name) != value}
    for name, value in columns.items():
        setattr(execution, name, value)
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
