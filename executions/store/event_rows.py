"""Keeping an event's data, a parsed JSON object, as the outputs and the JSON of the wait that takes it."""

from collections.abc import Mapping
from typing import Any

from executions.engine.event_data import event_outputs, steps_awaiting, texts_of
from executions.engine.step_json import JSON_FORM, kept_json
from executions.models import Event, Execution
from flows.base.errors import InvalidError
from flows.compiled import plan_of
from flows.language.json_values import JsonError, compact, read_json


def new_event(execution: Execution, name: str, data: Mapping[str, Any]) -> Event:
    """Make an event's row, which is not saved yet, and store its JSON. Raises InvalidError."""
    plan = plan_of(execution.version_id)
    outputs = event_outputs(plan, name, data)
    reads = {read for wait in steps_awaiting(plan, name) for read in plan.json_reads.get(wait, ())}
    try:
        json = kept_json(compact(dict(data)).encode(), sorted(reads), execution.store.put_bytes)
    except (JsonError, ValueError) as error:
        raise InvalidError(f"The event's data cannot be used. {error}") from None
    return Event(execution=execution, name=name, data=outputs, json=JSON_FORM.encode(json))


def holds(event: Event, data: Mapping[str, Any]) -> bool:
    """Whether the event was sent with these data. Of one that the first release stored, only the outputs are known."""
    stored = read_json(JSON_FORM.decode(event.json).content(event.execution.load)) if event.json else event.data
    return texts_of(stored) == texts_of(data)
