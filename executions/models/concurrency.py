"""The queues of `concurrency`."""

from django.db import models
from django.db.models import Index, UniqueConstraint

from executions.models.executions import Execution
from flows.models import Definition


class Standing(models.TextChoices):
    WAITING = "waiting"
    HOLDING = "holding"
    # Its execution has ended, but a program that was stopped may not have gone yet.
    LEAVING = "leaving"


class QueueEntry(models.Model):
    """An execution's place in the queue of its flow and key. Ids give the order."""

    execution = models.ForeignKey(Execution, models.CASCADE, related_name="queue_entries")
    flow = models.ForeignKey(Definition, models.CASCADE, related_name="+", db_index=False)
    # A digest, since the key itself may be long.
    key = models.CharField(max_length=80)
    limit = models.PositiveIntegerField()
    standing = models.CharField(max_length=8, choices=Standing, default=Standing.WAITING)

    class Meta:
        db_table = "executions_turn"
        indexes = (Index(fields=["flow", "key", "standing", "id"], name="turns_in_order"),)


class QueueLock(models.Model):
    """The lock on one queue. The row lives only inside an admission, and a second one waits to insert its own."""

    flow = models.ForeignKey(Definition, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=80)

    class Meta:
        db_table = "executions_turnstile"
        constraints = (UniqueConstraint(fields=["flow", "key"], name="one_admission_a_queue"),)
