"""Keeping a row for each trigger of a flow's current version, and pausing one."""

from collections.abc import Callable, Sequence
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from flows.compiled import plan_of
from flows.models import Trigger, Version
from flows.spec import triggers as spec
from flows.spec.cron import next_time
from flows.workspaces import audit
from flows.workspaces.errors import NotFoundError
from flows.workspaces.models import Member
from flows.workspaces.write import write

# How a schedule is known again in a new version, surest first. An edit to its line must not end its pause.
_LIKENESSES: tuple[Callable[[spec.Trigger, spec.Trigger], bool], ...] = (
    lambda old, new: old == new,
    lambda old, new: (old.kind, old.name) == (new.kind, new.name),
    lambda old, new: old.kind == new.kind == "schedule" and old.inputs == new.inputs,
    lambda old, new: old.kind == new.kind == "schedule",
)


def written(trigger: Trigger) -> spec.Trigger:
    return plan_of(trigger.version_id).triggers[trigger.position]


def triggers_of(member: Member, flow: str) -> QuerySet[Trigger]:
    return Trigger.objects.filter(flow__workspace=member.workspace, flow__name=flow).order_by("position")


def access_trigger(member: Member, flow: str, trigger_id: int) -> Trigger:
    trigger = triggers_of(member, flow).filter(pk=trigger_id).first()
    if trigger is None:
        raise NotFoundError(f"There is no such trigger of '{flow}'. A later version may have removed it.")
    return trigger


def locked(trigger_id: int) -> Trigger | None:
    """Inside a `write()`. Whoever fires, pauses or replaces a trigger holds this lock."""
    return Trigger.objects.select_for_update().filter(pk=trigger_id).first()


def follow_version(version: Version, triggers: Sequence[spec.Trigger]) -> None:
    """Inside the `write()` that makes the version current."""
    rows = version.definition.triggers.select_for_update().order_by("position")
    kept = _matched(list(rows), triggers)
    rows.exclude(pk__in=[row.pk for row in kept.values()]).delete()
    for position, trigger in enumerate(triggers):
        row = kept.get(position) or Trigger(flow=version.definition, kind=trigger.kind)
        # A time that is due just now is not lost to a save that leaves the line alone.
        if row.name != trigger.name:
            row.due_at = _due_at(row, trigger)
        row.version, row.position, row.name = version, position, trigger.name
        row.save()


def set_paused(member: Member, flow: str, trigger_id: int, paused: bool) -> Trigger:
    with write():
        locked(access_trigger(member, flow, trigger_id).pk)
        trigger = access_trigger(member, flow, trigger_id)
        if paused != bool(trigger.paused_by_id):
            trigger.paused_by = member.user if paused else None
            trigger.due_at = _due_at(trigger, written(trigger))
            trigger.save(update_fields=["paused_by", "due_at"])
            action = "trigger.pause" if paused else "trigger.resume"
            audit.record(member.workspace, member.user, action, flow, {trigger.kind: trigger.name})
    return trigger


def _matched(rows: list[Trigger], triggers: Sequence[spec.Trigger]) -> dict[int, Trigger]:
    """The rows that go on, by their new positions."""
    kept: dict[int, Trigger] = {}
    for is_like in _LIKENESSES:
        for position, trigger in enumerate(triggers):
            alike = (row for row in rows if row not in kept.values() and is_like(written(row), trigger))
            if position not in kept and (row := next(alike, None)):
                kept[position] = row
    return kept


def _due_at(row: Trigger, trigger: spec.Trigger) -> datetime | None:
    return next_time(trigger, timezone.now()) if isinstance(trigger, spec.Schedule) and not row.paused_by_id else None
