"""A deleted execution has no journal left, so its last message is made from the audit log."""

import json
from datetime import datetime

from django.db.models import Subquery

from console.schemas.executions import JournalEntry
from flows.workspaces.models import AuditEntry, Workspace

# Far more than a workspace records between two looks. It bounds the first look, which has no place to start from.
_MOST_ENTRIES = 1000


class Deletions:
    def __init__(self, workspace_id: int, since: datetime) -> None:
        name = Workspace.objects.filter(pk=workspace_id).values("name")
        self._entries = AuditEntry.objects.filter(workspace=Subquery(name)).defer("detail").order_by("-number")
        self._since = since
        # Entries are numbered in the order of their commits, so none turns up behind this one.
        self._last_seen = 0

    def unsent(self) -> list[JournalEntry]:
        entries = list(self._entries.filter(number__gt=self._last_seen)[:_MOST_ENTRIES])
        self._last_seen = entries[0].number if entries else self._last_seen
        recent = (entry for entry in reversed(entries) if entry.at >= self._since)
        return [_message(entry) for entry in recent if entry.action == "execution.delete"]


def _message(entry: AuditEntry) -> JournalEntry:
    return JournalEntry(
        type="execution",
        execution=entry.subject,
        seq=json.loads(entry.detail)["seq"],
        at=entry.at,
        actor=entry.actor or None,
        step=None,
        attempt=None,
        state="Deleted",
        reason="",
    )
