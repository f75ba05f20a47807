"""Applying a set of flows and agents as one change. An origin is the name under which a repository manages its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from django.db import transaction

from flows.base.errors import ConflictError, InvalidError, check_resource_name
from flows.base.write import write
from flows.definitions.archiving import archive, calling, unarchive
from flows.definitions.references import Inventory, diagnose
from flows.definitions.versions import Save, Saving, commit_all, prepare_all, weakened_by
from flows.language.documents import Kind, Reading
from flows.models import Definition, Version
from flows.workspaces.models import Member

Action = Literal["created", "changed", "unchanged", "unarchived", "archived"]
_Known = Mapping[tuple[str, str], Definition]
_KINDS: Mapping[str, Kind] = {"Flow": "Flow", "Agent": "Agent"}


@dataclass(frozen=True)
class Change:
    kind: Kind
    name: str
    action: Action
    before: Version | None
    # After a dry run, this may have no row.
    after: Version
    saving: Saving | None = None
    # A version that was saved outside the origin, and that this replaces.
    overwrites: int | None = None
    weakenings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def apply(
    member: Member, files: Sequence[tuple[str, Save]], origin: str = "", *, prune: bool = False, dry_run: bool = False
) -> list[Change]:
    """Save each document, given with its path, or none. A dry run does the same, and then undoes it."""
    if origin:
        check_resource_name("source", origin)
    elif prune:
        raise InvalidError("Pruning archives what an origin no longer has, so it needs an `origin`.")
    savings = prepare_all(member, [save for _, save in files])
    with write():
        rows = member.workspace.definitions.filter(kind__in=_KINDS).select_related("current")
        known = {(row.kind, row.name): row for row in rows.defer("current__source", "current__bundle").order_by("name")}
        for saving in savings if origin else ():
            _take(member, saving, known, origin)
        versions = commit_all(savings)
        for (path, _), version in zip(files, versions, strict=True) if origin else ():
            managed = {"origin": origin, "origin_path": path, "origin_version": version.number}
            Definition.objects.filter(pk=version.definition_id).update(**managed)
        kept = {version.definition_id for version in versions}
        dropped = [row for row in known.values() if prune and row.origin == origin and row.pk not in kept]
        pruned = _prune(member, [row for row in dropped if not row.archived_at])
        inventory = Inventory(member.workspace)
        changes = [_change(member, inventory, known, *pair) for pair in zip(savings, versions, strict=True)]
        transaction.set_rollback(dry_run)
    return changes + pruned


def _take(member: Member, saving: Saving, known: _Known, origin: str) -> None:
    """Two origins must not overwrite each other in turn, so one takes another's only out of the archive."""
    row = known.get((saving.kind, saving.name))
    if row and row.archived_at:
        unarchive(member, saving.kind, saving.name)
    elif row and row.origin not in ("", origin):
        raise ConflictError(
            f"The {row.kind.lower()} '{row.name}' is managed by '{row.origin}'. "
            f"To move it to '{origin}', archive it and apply again."
        )


def _prune(member: Member, rows: list[Definition]) -> list[Change]:
    for row in rows:
        archive(member, _KINDS[row.kind], row.name)
    changes = []
    for row in rows:
        assert row.current
        callers = (each.definition.name for each in calling(row))
        warnings = [f"The flow '{name}' still calls '{row.name}', and so cannot start." for name in callers]
        changes.append(Change(_KINDS[row.kind], row.name, "archived", row.current, row.current, warnings=warnings))
    return changes


def _change(member: Member, inventory: Inventory, known: _Known, saving: Saving, after: Version) -> Change:
    row = known.get((saving.kind, saving.name))
    before = row.current if row else None
    action: Action = "created" if row is None else "unchanged" if before == after else "changed"
    weakenings = weakened_by(member.workspace, saving.document, after.number - 1) if action == "changed" else []
    warnings = [each.message for each in diagnose(inventory, Reading((saving.document,), ()))]
    has_drifted = row and row.origin and action == "changed" and row.origin_version != after.number - 1
    overwrites = after.number - 1 if has_drifted else None
    action = "unarchived" if row and row.archived_at else action
    return Change(saving.kind, saving.name, action, before, after, saving, overwrites, weakenings, warnings)
