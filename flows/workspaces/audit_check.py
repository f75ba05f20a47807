"""Checking the audit log's chain."""

from dataclasses import dataclass

from flows.workspaces.audit import digest_of
from flows.workspaces.models import AuditEntry, AuditHead
from flows.workspaces.write import streaming


@dataclass(frozen=True)
class Head:
    """An entry's number and digest, which vouch for it and for all before it."""

    number: int
    digest: str

    def __str__(self) -> str:
        return f"{self.number}:{self.digest}"


class BrokenChainError(Exception):
    """Its message names the first entry that cannot be trusted."""


@streaming()
def verify(kept: Head | None = None) -> Head:
    """Returns the head. Whoever can write the database can rewrite the chain, which only a `kept` head reveals."""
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
