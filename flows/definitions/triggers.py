"""Keeping a row for each trigger of a flow's current version, and its pause from one version to the next."""

import operator
from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from flows.base.errors import NotFoundError
from flows.compiled import plan_of
from flows.language import triggers as spec
from flows.language.cron import next_time, time_and_days
from flows.language.plan import Plan
from flows.models import Definition, Trigger, Version
from flows.workspaces.models import Member, User


def written(trigger: Trigger) -> spec.Trigger:
    return plan_of(trigger.version_id).triggers[trigger.position]


def triggers_of(member: Member, flow: str) -> QuerySet[Trigger]:
    return Trigger.objects.filter(flow__workspace=member.workspace, flow__name=flow).order_by("removed", "position")


def access_trigger(member: Member, flow: str, trigger_id: int) -> Trigger:
    trigger = triggers_of(member, flow).filter(pk=trigger_id).first()
    if trigger is None:
        raise NotFoundError(f"There is no such trigger of '{flow}'. A later version may have removed it.")
    return trigger


def locked(trigger_id: int) -> Trigger | None:
    """Lock the trigger, inside a `write()`. Whoever fires, pauses or replaces a trigger holds this lock."""
    return Trigger.objects.select_for_update().filter(pk=trigger_id).first()


def follow_version(version: Version, triggers: Sequence[spec.Trigger]) -> None:
    """Update the flow's trigger rows, inside the `write()` that makes the version current."""
    rows = version.definition.triggers.select_for_update().order_by("position")
    kept = _matched(list(rows), triggers)
    dropped = rows.exclude(pk__in=[row.pk for row in kept.values()])
    dropped.filter(paused_by=None).delete()
    dropped.update(removed=True)
    for position, trigger in enumerate(triggers):
        row = kept.get(position) or Trigger(flow=version.definition, kind=trigger.kind)
        # A time that is due just now is not lost to a save that leaves the line alone.
        if row.name != trigger.name:
            row.due_at = _due_at(row, trigger)
        if not row.orphaned:
            row.starter = version.saved_by
        row.version, row.position, row.name, row.removed = version, position, trigger.name, False
        row.save()


def paused_in_draft(member: Member, draft: Plan) -> list[int]:
    """The positions of the draft's triggers that would be paused once it is saved."""
    kept = _matched(list(triggers_of(member, draft.name)), draft.triggers)
    return sorted(position for position, row in kept.items() if row.paused_by_id)


def set_pause(trigger: Trigger, by: User | None) -> None:
    """Pause the trigger, under its lock. None ends the pause."""
    trigger.paused_by = by
    trigger.due_at = _due_at(trigger, written(trigger))
    trigger.save(update_fields=["paused_by", "due_at"])


def follow_archiving(flow: Definition) -> None:
    """Stop the schedules of a flow that has been archived, or go on from now with those of one that is back."""
    for row in flow.triggers.select_for_update():
        set_pause(row, row.paused_by)


def _matched(rows: list[Trigger], triggers: Sequence[spec.Trigger]) -> dict[int, Trigger]:
    """The rows that go on, by their new positions. The surest matches are made first."""
    kept: dict[int, Trigger] = {}
    for is_like in (_is_same, _has_same_name, _is_edited):
        for position, trigger in enumerate(triggers):
            alike = (row for row in rows if row not in kept.values() and is_like(row, trigger))
            if position not in kept and (row := next(alike, None)):
                kept[position] = row
    return kept


def _is_same(row: Trigger, new: spec.Trigger) -> bool:
    return written(row) == new


def _has_same_name(row: Trigger, new: spec.Trigger) -> bool:
    """A schedule's name is only its time, which a new one may share with one that was removed."""
    return (row.kind, row.name) == (new.kind, new.name) and (row.kind == "webhook" or not row.removed)


def _is_edited(row: Trigger, new: spec.Trigger) -> bool:
    """Schedules have no ids. One that differs in more than one of its time, days, zone and inputs is a new one."""
    old = written(row)
    if row.removed or not (isinstance(old, spec.Schedule) and isinstance(new, spec.Schedule)):
        return False
    before, after = ((*time_and_days(each.cron), each.timezone, each.inputs) for each in (old, new))
    return sum(map(operator.ne, before, after)) <= 1


def _due_at(row: Trigger, trigger: spec.Trigger) -> datetime | None:
    is_stopped = row.paused_by_id or row.flow.archived_at
    return next_time(trigger, timezone.now()) if isinstance(trigger, spec.Schedule) and not is_stopped else None
