"""An action on many executions, or a backfill, with a row for each thing that it is to do."""

from enum import StrEnum

from django.db import models
from django.db.models import Index
from django.utils import timezone

from flows.workspaces.models import User, Workspace


class BulkKind(StrEnum):
    RETRY = "retry"
    RUN_AGAIN = "run_again"
    CANCEL = "cancel"
    DELETE = "delete"
    BACKFILL = "backfill"


class BulkState(StrEnum):
    # Its targets are fixed and counted, and nothing is done until it is confirmed.
    PROPOSED = "proposed"
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED = "stopped"


class TargetOutcome(StrEnum):
    PENDING = "pending"
    DONE = "done"
    REFUSED = "refused"


class BulkAction(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="bulk_actions")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    # The token with which it was confirmed. It is no key, so that a revoked one does not look like none.
    token_id = models.BigIntegerField(null=True)
    kind = models.CharField(max_length=16)
    # The filter, or the backfill's terms, as they were asked for.
    terms = models.JSONField()
    # For a backfill: its schedule, and how many of its executions may be under way at once.
    trigger_id = models.BigIntegerField(null=True)
    at_once = models.PositiveSmallIntegerField(default=1)
    state = models.CharField(max_length=16, default=BulkState.PROPOSED.value)
    reason = models.TextField(blank=True)
    total = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    # Set while it runs.
    due_at = models.DateTimeField(null=True, db_index=True)


class BulkTarget(models.Model):
    action = models.ForeignKey(BulkAction, models.CASCADE, related_name="targets", db_index=False)
    # An execution, which this row outlasts and whose name may be given out again, or else a schedule's time.
    execution_id = models.BigIntegerField(null=True)
    execution = models.CharField(max_length=70, blank=True)
    scheduled_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=16, default=TargetOutcome.PENDING.value)
    reason = models.TextField(blank=True)
    # The name of the execution that it started.
    started = models.CharField(max_length=70, blank=True)

    class Meta:
        indexes = (Index(fields=["action", "outcome", "id"], name="targets_by_outcome"),)
