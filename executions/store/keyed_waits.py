"""A wait with a key: its row, and the taking of an event, both inside its execution's transition.

A wait that opens looks for its event, and an event that is sent looks for its waits. On PostgreSQL the two can miss
each other, since neither is committed yet. So each new wait is looked at once more after its commit.
"""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from executions.engine.event_data import texts_of, those_read
from executions.engine.events import AttemptEnded
from executions.engine.result import Failure, Result, Success, outputs_problem
from executions.engine.step_json import kept_json
from executions.models import Attempt, KeyedEvent, KeyedWait, Taking
from executions.models.journal import Journal
from executions.runtime.dispatch import Task, dispatch
from executions.store.indexing import index_key
from flows.base import rows
from flows.base.errors import InvalidError
from flows.base.fault_points import fault_point
from flows.compiled import plan_of
from flows.language.json_values import read_json


def open_wait(attempt: Attempt, key: str, journal: Journal) -> AttemptEnded | None:
    """Begin to wait. Returns the attempt's end if its event has come already."""
    execution = attempt.execution
    wait = KeyedWait.objects.create(
        attempt=attempt,
        workspace_id=execution.workspace_id,
        flow_id=execution.flow_id,
        name=attempt.name,
        key=key,
        due_at=journal.now,
    )
    index_key(execution, key)
    is_oldest = not waits_for(wait.workspace_id, wait.name, key).filter(flow=wait.flow_id, pk__lt=wait.pk).exists()
    # Whoever has the event's lock may be waiting for this execution's.
    ending = take_event(wait, journal, skip_locked=True) if is_oldest else None
    if ending is None:
        dispatch(Task.MATCH_WAIT, wait.pk)
    fault_point("keyed wait: opened")
    return ending


def close_wait(attempt: Attempt) -> None:
    rows.delete(KeyedWait, {"attempt_id": attempt.pk})


def waits_for(workspace_id: int, name: str, key: str) -> QuerySet[KeyedWait]:
    """Oldest first."""
    return KeyedWait.objects.filter(workspace_id=workspace_id, name=name, key=key).order_by("pk")


def events_for(wait: KeyedWait) -> QuerySet[KeyedEvent]:
    """The events that the wait's flow has yet to take, oldest first."""
    kept = KeyedEvent.objects.filter(workspace=wait.workspace_id, expires_at__gt=timezone.now())
    is_taken = Exists(Taking.objects.filter(event=OuterRef("pk"), flow=wait.flow_id))
    return kept.filter(~is_taken, name=wait.name, key=wait.key).order_by("pk")


def take_event(wait: KeyedWait, journal: Journal, *, skip_locked: bool = False) -> AttemptEnded | None:
    """Take the wait's oldest event for its flow. The caller gives what this returns to the engine."""
    attempt = wait.attempt
    while event_id := events_for(wait).values_list("pk", flat=True).first():
        event = KeyedEvent.objects.select_for_update(skip_locked=skip_locked).filter(pk=event_id).first()
        if event is None and skip_locked:
            return None
        # Another step may have taken it, or someone deleted it, before the lock was had.
        if event and not event.takings.filter(flow=wait.flow_id).exists():
            event.takings.create(flow_id=wait.flow_id, execution=attempt.execution.name, step=attempt.step)
            journal.add("event", reason=f"Received the event '{event.name}' with the key '{event.key}'.")
            return AttemptEnded(attempt.step, attempt.n, _result_of(attempt, event.body))
    return None


def _result_of(attempt: Attempt, body: str) -> Result:
    """Several flows may take the event, so it is never refused for one. What is too much for outputs is only JSON."""
    plan, data = plan_of(attempt.execution.version_id), read_json(body)
    try:
        outputs = texts_of(data) if isinstance(data, dict) else {}
        json = kept_json(body.encode(), plan.json_reads.get(attempt.step, ()), attempt.execution.store.put_bytes)
    except (InvalidError, ValueError) as error:
        return Failure(f"The event's data cannot be used. {error}", retryable=False)
    return Success(those_read(plan, [attempt.step], outputs) if outputs_problem(outputs) else outputs, json=json)
