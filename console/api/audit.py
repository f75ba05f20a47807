"""Reading the audit log, and exporting it as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import AsyncIterator, Iterable

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from ninja import Query, Router

from console.api.auth import ADMINS, MemberRequest
from console.schemas.base import Page
from console.schemas.paging import Paging
from console.schemas.people import AuditActors, AuditEntry, AuditFilter
from flows.workspaces import audit, models

router = Router(tags=["Audit log"])

_COLUMNS = ("number", "at", "actor", "action", "subject", "detail")
_BATCH = 1000
GIVES_CSV = {"responses": {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}}}

# A spreadsheet that is set to other separators ignores the quotes, and starts cells in the middle of ours.
# Some also read the full-width forms of the four signs.
_FORMULA_START = re.compile(r'^(?=[\t\r\n])|(?:^|[;\t\r\n])(?:[^\S\t\r\n]|")*+(?=[=+\-@\uff1d\uff0b\uff0d\uff20])')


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
    disposition = content_disposition_header(True, f"audit-{request.auth.workspace.name}.csv")
    return StreamingHttpResponse(
        _csv_chunks(entries), content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )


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


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([_FORMULA_START.sub(r"\g<0>'", c) for c in row] for row in rows)
    return text.getvalue()
