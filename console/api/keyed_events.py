"""Events that find their step by a key."""

from typing import Annotated

from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.utils import timezone
from ninja import Path, Query, Router

from console.api.auth import EDITORS, VIEWERS, MemberRequest
from console.api.executions import ANY_OBJECT, IdempotencyKey
from console.api.json_text import as_text, event_data
from console.schemas.base import Page
from console.schemas.keyed_events import KeyedEvent, KeyedEventFilter
from executions import models
from executions.actions import keyed_events
from flows.language.wording import clipped
from flows.workspaces.models import Member

router = Router(tags=["Executions"])

_SHOWN_CHARACTERS = 2000


@router.get("/events", response=Page[KeyedEvent], auth=VIEWERS)
def list_keyed_events(request: MemberRequest, query: Query[KeyedEventFilter]) -> Page[KeyedEvent]:
    """The events of the last 7 days that were sent by key."""
    wanted = {"name": query.name, "key": query.key.strip(), "takings__isnull": query.unmatched}
    kept = _events_of(request.auth).filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))
    return query.newest_first(kept.filter(**{lookup: value for lookup, value in wanted.items() if value}), _present)


@router.post("/events/{name}", response=KeyedEvent, auth=EDITORS, openapi_extra=ANY_OBJECT)
def send_keyed_event(request: MemberRequest, name: str, key: str, idempotency_key: IdempotencyKey = "") -> KeyedEvent:
    """In each flow, the oldest step that waits for this name and key takes it. It is kept for 7 days."""
    sent = keyed_events.send_keyed_event(request.auth, name, key, as_text(event_data(request.body)), idempotency_key)
    return _present(_events_of(request.auth).get(pk=sent.pk))


@router.delete("/events/{name}/{id}", response={204: None}, auth=EDITORS)
def delete_keyed_event(request: MemberRequest, name: str, id: Annotated[int, Path(ge=0, lt=2**63)]) -> None:
    """No step can take it from now on. One that has taken it keeps it."""
    keyed_events.delete_event(request.auth, name, id)


def _events_of(member: Member) -> QuerySet[models.KeyedEvent]:
    rows = member.workspace.keyed_events.select_related("sent_by", "trigger__flow").prefetch_related("takings")
    return rows.defer("body").annotate(beginning=Left("body", _SHOWN_CHARACTERS + 1))


def _present(row: models.KeyedEvent) -> KeyedEvent:
    return KeyedEvent(
        id=row.pk,
        name=row.name,
        key=row.key,
        body=clipped(vars(row)["beginning"], _SHOWN_CHARACTERS),
        at=row.at,
        expires_at=row.expires_at,
        sent_by=row.sent_by.username if row.sent_by else None,
        webhook=f"{row.trigger.flow.name}/{row.trigger.name}" if row.trigger else None,
        taken_by=list(row.takings.all()),
    )
