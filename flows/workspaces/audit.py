"""Writing and checking the audit log: one chain for the whole server, in which each digest covers the one before."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from flows.base import rows
from flows.base.write import streaming
from flows.language.text import storable
from flows.workspaces.models import AuditEntry, AuditHead, Member, User, Workspace

Detail = Mapping[str, object]


def record(
    workspace: Workspace | None, actor: User | None, action: str, subject: str, detail: Detail | None = None
) -> None:
    """Add an entry. Call it inside the change's own `write()`, and last: the head stays locked until the commit."""
    head = rows.fetch(AuditHead, 1, lock=True) or AuditHead.objects.select_for_update().get_or_create(pk=1)[0]
    entry = AuditEntry(
        number=head.number + 1,
        at=timezone.now(),
        workspace=workspace.name if workspace else "",
        actor=actor.username if actor else "",
        action=action,
        subject=storable(subject),
        detail=storable(json.dumps(dict(detail or {}), ensure_ascii=False, default=str)),
    )
    entry.digest = digest_of(entry, head.digest)
    rows.insert(entry)
    rows.update(AuditHead, {"id": head.pk}, number=entry.number, digest=entry.digest)


def record_for_account(user: User, actor: User | None, action: str, detail: Detail | None = None) -> None:
    """Record a change to an account in each workspace that it belongs to now, and in no later one."""
    workspaces: list[Workspace | None] = list(Workspace.objects.filter(members__user=user))
    for workspace in workspaces or [None]:
        record(workspace, actor, action, user.username, detail)


def entries_for(admin: Member) -> QuerySet[AuditEntry]:
    """An owner of the server also sees what concerns no workspace, such as sign-ins to unknown accounts."""
    names = [admin.workspace.name, ""] if admin.user.is_owner else [admin.workspace.name]
    return AuditEntry.objects.filter(workspace__in=names)


def actors_for(admin: Member) -> list[str]:
    """Everyone who acts in the entries that this admin sees, whether or not they are still a member."""
    actors = User.objects.filter(Exists(entries_for(admin).filter(actor=OuterRef("username"))))
    return list(actors.order_by("username").values_list("username", flat=True))


def about_flow(name: str) -> Q:
    """The flow's own entries, and those of its executions, requests and receipts, whose names begin with the flow's."""
    execution = rf"^{re.escape(name)}-[0-9a-f]{{6}}"
    return Q(subject__startswith=name) & (
        Q(action__regex=r"^(flow|trigger)\.", subject=name)
        | Q(action__startswith="execution.", subject__regex=rf"{execution}$")
        | Q(action__regex=r"^(approval|receipt)\.", subject__regex=rf"{execution}\.")
    )


def last_entry(subject: str, *actions: str, **only: str) -> AuditEntry | None:
    return AuditEntry.objects.filter(subject=subject, action__in=actions, **only).order_by("-number").first()


def digest_of(entry: AuditEntry, previous_digest: str) -> str:
    covered = [entry.number, entry.at, entry.workspace, entry.actor, entry.action, entry.subject, entry.detail]
    return hashlib.sha256(json.dumps([previous_digest, *covered], default=str).encode()).hexdigest()


@dataclass(frozen=True)
class Head:
    """An entry's number and digest, which vouch for it and for all before it."""

    number: int
    digest: str

    def __str__(self) -> str:
        return f"{self.number}:{self.digest}"


class BrokenChainError(Exception):
    """The audit log was altered. The message names the first entry that cannot be trusted."""


@streaming()
def verify(kept: Head | None = None) -> Head:
    """Check the chain and return its head. Whoever can write the database can rewrite it, which only `kept` reveals."""
    # In this order, what a running server appends meanwhile cannot look inserted.
    last = AuditEntry.objects.order_by("-number").values_list("number", flat=True).first() or 0
    stored = AuditHead.objects.first() or AuditHead()
    head = Head(0, "")
    for entry in AuditEntry.objects.filter(number__lte=stored.number).order_by("number").iterator():
        head = _follow(head, entry)
        if kept and kept.number == head.number and kept != head:
            raise BrokenChainError(f"Entry {head.number} is not the kept head: it or an earlier one was rewritten.")
    if head.number < stored.number:
        raise BrokenChainError(f"Entry {head.number + 1} is missing.")
    if head.digest != stored.digest:
        raise BrokenChainError(f"Entry {head.number} was altered.")
    if last > stored.number:
        raise BrokenChainError(f"Entry {_first_after(stored.number)} was inserted.")
    if kept and kept.number > head.number:
        raise BrokenChainError(f"Entry {head.number + 1} is missing: the kept head is entry {kept.number}.")
    return head


def _follow(head: Head, entry: AuditEntry) -> Head:
    if entry.number <= head.number:
        raise BrokenChainError(f"Entry {entry.number} was inserted.")
    if entry.number > head.number + 1:
        raise BrokenChainError(f"Entry {head.number + 1} is missing.")
    if entry.digest != digest_of(entry, head.digest):
        raise BrokenChainError(f"Entry {entry.number} was altered or inserted, or the one before it was replaced.")
    return Head(entry.number, entry.digest)


def _first_after(number: int) -> int:
    return AuditEntry.objects.filter(number__gt=number).earliest("number").number
