"""Business keys: the events that find their step by one, and the keys of which a flow has one execution each."""

from django.db import models
from django.db.models import Index, Q, UniqueConstraint

from executions.models.attempts import Attempt
from executions.models.executions import Execution
from flows.language.names import MAX_KEY_CHARACTERS
from flows.models import Definition, Trigger
from flows.workspaces.models import User, Workspace


class KeyedEvent(models.Model):
    """An event that was sent to a workspace. Each flow can take it once, until it expires."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="keyed_events")
    name = models.CharField(max_length=63)
    key = models.CharField(max_length=MAX_KEY_CHARACTERS)
    at = models.DateTimeField()
    # Null while its webhook is paused and holds it.
    expires_at = models.DateTimeField(null=True, db_index=True)
    # A person sent it, or a webhook, which a later version may remove.
    sent_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    trigger = models.ForeignKey(Trigger, models.SET_NULL, null=True, related_name="events", db_index=False)
    idempotency_key = models.CharField(max_length=255, null=True)
    # Compact JSON.
    body = models.TextField()
    size = models.PositiveIntegerField()

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "idempotency_key"], name="one_keyed_event_a_key"),)
        indexes = (
            Index(fields=["workspace", "name", "key"], name="keyed_events_by_key"),
            Index(fields=["workspace", "size"], name="keyed_events_sizes"),
            Index(fields=["trigger", "at"], name="keyed_events_by_trigger"),
        )


class Taking(models.Model):
    """A step of this flow has taken the event. The execution is a name, since this outlasts its deletion."""

    event = models.ForeignKey(KeyedEvent, models.CASCADE, related_name="takings", db_index=False)
    flow = models.ForeignKey(Definition, models.CASCADE, related_name="+", db_index=False)
    execution = models.CharField(max_length=70)
    step = models.TextField()

    class Meta:
        constraints = (UniqueConstraint(fields=["event", "flow"], name="one_taking_a_flow"),)


class KeyedWait(models.Model):
    """An open attempt that waits for an event by key. Ids give the order."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, related_name="+")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    flow = models.ForeignKey(Definition, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=63)
    key = models.CharField(max_length=MAX_KEY_CHARACTERS)
    # Set until someone has looked again for its event, since one may have come while this row was not yet committed.
    due_at = models.DateTimeField(null=True)

    class Meta:
        indexes = (
            Index(fields=["workspace", "name", "key"], name="keyed_waits_by_key"),
            Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="keyed_waits_due"),
        )


class UniqueKey(models.Model):
    flow = models.ForeignKey(Definition, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=MAX_KEY_CHARACTERS)
    # Null only inside the transaction that starts the execution.
    execution = models.ForeignKey(Execution, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = (UniqueConstraint(fields=["flow", "key"], name="one_execution_a_unique_key"),)
