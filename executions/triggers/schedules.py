"""Acting on a schedule whose time has come."""

from django.utils import timezone

from executions.engine.states import ENDED
from executions.models import Execution, Firing, FiringOutcome
from executions.triggers.firing import log, start
from executions.triggers.pausing import pause_orphans
from flows.models import Trigger
from flows.pins import read_ahead
from flows.spec.cron import latest_time, next_time
from flows.spec.triggers import Schedule
from flows.triggers import locked, written
from flows.workspaces.write import write


def fire(trigger_id: int) -> None:
    """The due time moves on in the transaction that starts the flow, so a second server finds nothing due."""
    for version_id in Trigger.objects.filter(pk=trigger_id).values_list("version_id", flat=True):
        read_ahead(version_id)
    with write():
        pause_orphans(Trigger.objects.filter(pk=trigger_id))
        trigger, now = locked(trigger_id), timezone.now()
        if not (trigger and trigger.due_at and trigger.due_at <= now):
            return
        schedule, first = written(trigger), trigger.due_at
        assert isinstance(schedule, Schedule)
        trigger.due_at = next_time(schedule, now)
        trigger.save(update_fields=["due_at"])

        entry = Firing(trigger=trigger, at=now, due_at=latest_time(schedule, first, now))
        if entry.due_at != first:
            entry.reason = f"The latest of the times that were missed since {first:%Y-%m-%d %H:%M} UTC."
        last = Execution.objects.filter(workspace_id=trigger.flow.workspace_id, name=trigger.last_execution)
        if last.exclude(state__in=ENDED).exists():
            log(entry, FiringOutcome.SKIPPED, "Its last execution had not ended.", trigger.last_execution)
        else:
            start(entry, {})
