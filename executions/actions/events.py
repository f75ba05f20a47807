"""Sending an event to an execution."""

from collections.abc import Mapping

from executions.actions.access import access_execution
from executions.actions.control import check_not_ended
from executions.engine.outputs import outputs_problem
from executions.models import Event, Execution
from executions.store.transition import transition
from flows.compiled import plan_of
from flows.spec.plan import WaitEventStep
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError, InvalidError
from flows.workspaces.models import Member

MAX_EVENTS = 1000


def send_event(member: Member, execution: str, name: str, data: Mapping[str, str], idempotency_key: str = "") -> Event:
    with transition(access_execution(member, execution).pk, member.user) as door:
        events = door.execution.events
        if idempotency_key and (earlier := events.filter(name=name, idempotency_key=idempotency_key).first()):
            if earlier.data != data:
                raise ConflictError("This Idempotency-Key already sent the event, with different data.")
            return earlier
        _check_event(door.execution, name, data)
        event = events.create(name=name, data=data, sent_by=member.user, at=door.now, idempotency_key=idempotency_key)
        door.journal.add("event", reason=f"Received the event '{name}'.")
        door.tell()
        audit.record(member.workspace, member.user, "execution.event", execution, {"event": name})
    return event


def _check_event(execution: Execution, name: str, data: Mapping[str, str]) -> None:
    check_not_ended(execution)
    awaited = sorted({step.name for step in plan_of(execution.version_id).steps_of(WaitEventStep)})
    if name not in awaited:
        advice = f"Its events are: {', '.join(awaited)}." if awaited else "It has no wait_event step."
        raise InvalidError(f"No step of {execution.name} waits for an event '{name}'. {advice}")
    if problem := outputs_problem(data):
        raise InvalidError(f"An event's data become a step's outputs. {problem}")
    if execution.events.count() >= MAX_EVENTS:
        raise ConflictError(f"{execution.name} has received {MAX_EVENTS:,} events, which is the limit.")
