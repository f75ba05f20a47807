"""Writing and checking the audit log: a chain for each workspace, in which each digest covers the one before."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from flows.base import rows
from flows.base.rows import prepared
from flows.base.write import reserve_id, streaming, write
from flows.language.text import storable
from flows.workspaces.models import SHARED_CHAIN, AuditEntry, AuditHead, Member, User, Workspace

Detail = Mapping[str, object]


def record(
    workspace: Workspace | None, actor: User | None, action: str, subject: str, detail: Detail | None = None
) -> None:
    """Add an entry. Call it inside the change's own `write()`, and last: the head stays locked until the commit."""
    chain = workspace.name if workspace else ""
    head = _locked_head.first(chain) or AuditHead.objects.select_for_update().get_or_create(chain=chain)[0]
    number = max(_last_number(), head.number) + 1
    while not reserve_id(AuditEntry, number):
        number += 1
    entry = rows.new(
        AuditEntry,
        number=number,
        previous=head.number,
        at=timezone.now(),
        workspace=chain,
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


_NO_ENTRY = Head(0, "")


class BrokenChainError(Exception):
    """The audit log was altered. The message names the first entry that cannot be trusted."""


def verify(kept: Head | None = None) -> Head:
    """Check the chains and return the log's head. Whoever can write the database can rewrite it, as `kept` reveals."""
    # With every head locked, no entry is on its way, and each later one gets a higher number.
    with write():
        stored = {each.chain: Head(each.number, each.digest) for each in AuditHead.objects.select_for_update()}
        last = _last_number()
    tips: dict[str, Head] = {}
    with streaming():
        for entry in AuditEntry.objects.filter(number__lte=last).order_by("number").iterator():
            chain = SHARED_CHAIN if entry.previous is None else entry.workspace
            tips[chain] = _follow(tips.get(chain, _NO_ENTRY), entry, stored.get(chain, _NO_ENTRY))
            if kept and kept.number == entry.number:
                if kept != _head_of(tips):
                    raise BrokenChainError(
                        f"Entry {kept.number} is not the kept head: it or an earlier one was rewritten."
                    )
                kept = None
    for chain, end in sorted(stored.items(), key=lambda each: each[1].number):
        if (tip := tips.get(chain, _NO_ENTRY)) != end:
            raise BrokenChainError(f"Entry {end.number} {'is missing' if tip.number < end.number else 'was altered'}.")
    if kept:
        missing = min(last + 1, kept.number)
        raise BrokenChainError(f"Entry {missing} is missing: the kept head is entry {kept.number}.")
    return _head_of(tips)


def _follow(tip: Head, entry: AuditEntry, end: Head) -> Head:
    previous = entry.number - 1 if entry.previous is None else entry.previous
    is_fitting = entry.digest == digest_of(entry, tip.digest)
    if entry.number < 1 or (is_fitting and entry.number > end.number):
        raise BrokenChainError(f"Entry {entry.number} was inserted.")
    if not is_fitting and previous > tip.number and not AuditEntry.objects.filter(number=previous).exists():
        raise BrokenChainError(f"Entry {previous} is missing.")
    if not is_fitting:
        raise BrokenChainError(f"Entry {entry.number} was altered or inserted, or the one before it was replaced.")
    return Head(entry.number, entry.digest)


def _head_of(tips: Mapping[str, Head]) -> Head:
    """One digest for all the chains. With a single chain it is that one's own, as the heads that 0.1.0 printed are."""
    digests = [tips[chain].digest for chain in sorted(tips)]
    digest = hashlib.sha256("".join(digests).encode()).hexdigest() if digests[1:] else "".join(digests)
    return Head(max((tip.number for tip in tips.values()), default=0), digest)


def _last_number() -> int:
    [last] = _last_entry.first() or [0]
    return last


@prepared
def _last_entry() -> QuerySet[AuditEntry, tuple[int]]:
    return AuditEntry.objects.order_by("-number").values_list("number")[:1]


@prepared
def _locked_head(chain: str) -> QuerySet[AuditHead]:
    return AuditHead.objects.select_for_update().filter(chain=chain)
