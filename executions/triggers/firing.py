"""Firing a trigger: starting its flow and logging that, under the trigger's lock."""

from django.db.models import QuerySet
from django.utils import timezone

from executions.actions.start import begin, execution_for, inputs_from
from executions.engine.states import ENDED
from executions.models import Execution, Firing, FiringOutcome
from executions.models.executions import Hold
from executions.notifications.outbox import announce_failure_to_start
from executions.store.creation import AlreadyStartedError
from executions.triggers.pausing import pause_orphans
from flows.base.errors import ActionError
from flows.base.write import write
from flows.definitions.pins import read_ahead
from flows.definitions.triggers import locked, written
from flows.language.cron import latest_time, next_time
from flows.language.expressions.evaluation import EvaluationError, Scope
from flows.language.triggers import Schedule
from flows.models import Trigger

KEPT_ENTRIES = 200
KEPT_REFUSALS = 50

_TRIES = (FiringOutcome.STARTED, FiringOutcome.SENT, FiringOutcome.HELD, FiringOutcome.FAILED)


def start(
    entry: Firing, scope: Scope, idempotency_key: str | None = None, *, held_because: str = "", traceparent: str = ""
) -> Firing:
    """Start the trigger's flow, or hold its execution, and save `entry` in the trigger's log with the result."""
    trigger = entry.trigger
    try:
        inputs = inputs_from(trigger, scope)
        # A block of its own, so that a refusal undoes the start and keeps the entry.
        with write():
            new = execution_for(trigger, idempotency_key)
            new.scheduled_at, new.traceparent = entry.due_at, traceparent
            if held_because:
                new.held, new.reason = Hold.WEBHOOK, held_because
            execution = begin(new, inputs, by=None)
    except AlreadyStartedError as error:
        return log(entry, FiringOutcome.SKIPPED, "Its `unique_key` already has an execution.", error.first.name)
    except (ActionError, EvaluationError) as error:
        return log(entry, FiringOutcome.FAILED, str(error))
    Trigger.objects.filter(pk=trigger.pk).update(last_execution=execution.name)
    return log(entry, FiringOutcome.HELD if execution.held else FiringOutcome.STARTED, entry.reason, execution.name)


def log(entry: Firing, outcome: FiringOutcome, reason: str, execution: str = "") -> Firing:
    if outcome is FiringOutcome.FAILED and not _was_failing(entry.trigger):
        announce_failure_to_start(entry.trigger, reason, entry.at)
    entry.outcome, entry.reason, entry.execution = outcome, reason, execution
    entry.save()
    # Anyone can cause a refusal, and a busy sender many skips, so neither pushes another sort of entry out.
    alike = entries(entry.trigger, *(_TRIES if outcome in _TRIES else [outcome]))
    kept = KEPT_REFUSALS if outcome is FiringOutcome.REFUSED else KEPT_ENTRIES
    alike.filter(pk__in=list(alike.values_list("pk", flat=True)[kept:])).delete()
    return entry


def entries(trigger: Trigger, *outcomes: FiringOutcome) -> QuerySet[Firing]:
    """The trigger's log, newest first."""
    return trigger.firings.filter(outcome__in=outcomes).order_by("-pk")


def _was_failing(trigger: Trigger) -> bool:
    return entries(trigger, *_TRIES).values_list("outcome", flat=True).first() == FiringOutcome.FAILED


def fire(trigger_id: int) -> None:
    """Fire a due schedule. Its due time moves on in the same transaction, so a second server finds nothing due."""
    if not (found := Trigger.objects.filter(pk=trigger_id).values_list("version", "flow__workspace").first()):
        return
    version_id, workspace_id = found
    read_ahead(version_id)
    with write(workspace_id):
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
