"""Events that are sent to a workspace with a key, and bringing each to the steps that wait for it."""

from datetime import timedelta

from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from executions.content.store import digest_of
from executions.models import KeyedEvent, KeyedWait
from executions.models.snapshots import is_under_way
from executions.store.keyed_waits import events_for, take_event, waits_for
from executions.store.transition import begin_transition
from flows.base.errors import ConflictError, InvalidError, NotFoundError, TooLargeError, TooOftenError
from flows.base.fault_points import fault_point
from flows.base.write import check_disk_is_not_full, write
from flows.language.names import EVENT_NAME, EVENT_RULE, key_problem
from flows.workspaces import audit
from flows.workspaces.models import Member

KEPT_FOR = timedelta(days=7)
# It is kept in the database.
MAX_EVENT_BYTES = 4 * 1024 * 1024
# For the events of a workspace that no step has taken.
MOST_UNTAKEN, MOST_UNTAKEN_BYTES = 100_000, 1024**3
_DELETED_AT_ONCE = 500


def send_keyed_event(member: Member, name: str, key: str, body: str, idempotency_key: str = "") -> KeyedEvent:
    """`body` is compact JSON."""
    event = KeyedEvent(workspace=member.workspace, name=name, key=key.strip(), body=body, sent_by=member.user)
    event.idempotency_key = digest_of(f"{name} {idempotency_key}") if idempotency_key else None
    with write(member.workspace_id):
        if earlier := sent_before(member.workspace_id, event.idempotency_key):
            if (earlier.key, earlier.body) != (event.key, body):
                raise ConflictError("This Idempotency-Key already sent the event, with another key or other data.")
            return earlier
        store_event(event)
        audit.record(member.workspace, member.user, "event.send", name, {"key": event.key})
    return event


def sent_before(workspace_id: int, idempotency_key: str | None) -> KeyedEvent | None:
    same = KeyedEvent.objects.filter(workspace=workspace_id, idempotency_key=idempotency_key)
    return same.first() if idempotency_key else None


def store_event(event: KeyedEvent, *, is_held: bool = False) -> None:
    """Check and save a new event, inside a `write()`. The steps that wait for it go on in the same transaction."""
    if not EVENT_NAME.fullmatch(event.name):
        raise InvalidError(f"That cannot name an event. {EVENT_RULE}")
    if problem := key_problem(event.key):
        raise InvalidError(f"The event's key {problem}.")
    event.size = len(event.body.encode())
    if event.size > MAX_EVENT_BYTES:
        raise TooLargeError("An event that is sent by key has at most 4 MiB of JSON.")
    check_disk_is_not_full()
    event.at = timezone.now()
    event.expires_at = None if is_held else event.at + KEPT_FOR
    event.save()
    _match(event.workspace_id, event.name, event.key)
    if not event.takings.exists():
        _check_room(event.workspace_id)


def _check_room(workspace_id: int) -> None:
    kept = KeyedEvent.objects.filter(workspace=workspace_id)
    # An index answers the first question, and it is nearly always the only one.
    if _are_too_many(kept) and _are_too_many(kept.filter(takings=None)):
        raise TooOftenError(
            f"The workspace keeps {MOST_UNTAKEN:,} events that no step has taken, or 1 GiB of them, and has no room "
            "for this one. Send it later, or delete some under Executions, Events.",
            60,
        )


def _are_too_many(events: QuerySet[KeyedEvent]) -> bool:
    total = events.aggregate(count=Count("*"), bytes=Sum("size", default=0))
    return bool(total["count"] > MOST_UNTAKEN or total["bytes"] > MOST_UNTAKEN_BYTES)


def release_event(event: KeyedEvent) -> None:
    """Send an event that a paused webhook held, inside a `write()`."""
    KeyedEvent.objects.filter(pk=event.pk).update(expires_at=timezone.now() + KEPT_FOR)
    _match(event.workspace_id, event.name, event.key)


def look_again(wait_id: int) -> None:
    """Give a new wait the event that came while it was opened. An event that is still being sent commits first."""
    new = KeyedWait.objects.filter(pk=wait_id, due_at__isnull=False)
    if wait := new.first():
        with write(wait.workspace_id):
            _match(wait.workspace_id, wait.name, wait.key)
            new.update(due_at=None)


def _match(workspace_id: int, name: str, key: str) -> None:
    """In each flow, the oldest waits take the oldest events."""
    served: set[int] = set()
    for wait in waits_for(workspace_id, name, key):
        if wait.flow_id in served or not events_for(wait).exists():
            served.add(wait.flow_id)
            continue
        with begin_transition(wait.attempt.execution_id) as transition:
            wait.attempt.execution = transition.execution
            # Its time may have run out before anybody looked.
            if is_under_way(transition.execution, wait.attempt) and (ending := take_event(wait, transition.journal)):
                transition.apply(ending)
    fault_point("keyed event: matched")


def delete_event(member: Member, name: str, event_id: int) -> None:
    """No other step can take it then. Those that have taken it keep it."""
    with write():
        event = member.workspace.keyed_events.select_for_update().defer("body").filter(pk=event_id, name=name).first()
        if event is None:
            raise NotFoundError("There is no such event in this workspace. It may have expired.")
        event.delete()
        audit.record(member.workspace, member.user, "event.delete", name, {"key": event.key})


def delete_expired_events() -> None:
    expired = KeyedEvent.objects.filter(expires_at__lte=timezone.now())
    while expired.exists():
        with write():
            batch = list(expired.select_for_update().values_list("pk", flat=True)[:_DELETED_AT_ONCE])
            KeyedEvent.objects.filter(pk__in=batch).only("pk").delete()
