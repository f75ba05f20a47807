"""Reading the audit log, and exporting it."""

import json
from collections.abc import AsyncIterator

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from ninja import Query, Router

from console.api.auth import ADMINS, MemberRequest
from console.api.file_responses import GIVES_CSV, csv_headers, csv_text
from console.schemas.base import Page
from console.schemas.paging import Paging
from console.schemas.people import AuditActors, AuditEntry, AuditFilter
from flows.workspaces import audit, models

router = Router(tags=["Audit log"])

_COLUMNS = ("number", "at", "actor", "action", "subject", "detail")
_BATCH = 1000


@router.get("/audit", response=Page[AuditEntry], auth=ADMINS)
def list_audit(request: MemberRequest, filters: Query[AuditFilter], paging: Query[Paging]) -> Page[AuditEntry]:
    """What happened in this workspace, and to its members' accounts while they belonged to it."""
    return paging.newest_first(audit.entries_for(request.auth).filter(filters.condition()), _present)


@router.get("/audit/actors", response=AuditActors, auth=ADMINS)
def list_audit_actors(request: MemberRequest) -> AuditActors:
    """Everyone who has an entry, also those who have left."""
    return AuditActors(usernames=audit.actors_for(request.auth))


@router.get("/audit.csv", auth=ADMINS, openapi_extra=GIVES_CSV)
def export_audit(request: MemberRequest, filters: Query[AuditFilter]) -> StreamingHttpResponse:
    """Every matching entry, oldest first. A `'` goes before whatever a spreadsheet would take for a formula."""
    entries = audit.entries_for(request.auth).filter(filters.condition())
    return StreamingHttpResponse(_csv_chunks(entries), headers=csv_headers(f"audit-{request.auth.workspace.name}"))


async def _csv_chunks(entries: QuerySet[models.AuditEntry]) -> AsyncIterator[str]:
    """Yield the CSV with one query for each batch, so that a slow reader holds no cursor open."""
    yield csv_text([_COLUMNS])
    last = 0
    while batch := [entry async for entry in entries.filter(number__gt=last).order_by("number")[:_BATCH]]:
        yield csv_text(map(_cells, batch))
        last = batch[-1].number


def _cells(entry: models.AuditEntry) -> tuple[str, ...]:
    at = entry.at.isoformat().replace("+00:00", "Z")
    return str(entry.number), at, entry.actor, entry.action, entry.subject, entry.detail


def _present(entry: models.AuditEntry) -> AuditEntry:
    return AuditEntry(
        number=entry.number,
        at=entry.at,
        actor=entry.actor or None,
        action=entry.action,
        subject=entry.subject,
        detail=json.loads(entry.detail),
    )
