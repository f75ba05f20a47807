"""The items of a `for_each`."""

from django.db import models
from django.db.models import Index, UniqueConstraint

from executions.engine.states import State
from executions.models.attempts import Attempt
from executions.models.executions import Execution


class Item(models.Model):
    """One item in one pass over a list. Only the transitions of the step's own execution write it."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="items", db_index=False)
    # Its place in the list, from 1.
    n = models.PositiveIntegerField()
    state = models.CharField(max_length=16, default=State.PENDING.value)
    child = models.ForeignKey(Execution, models.CASCADE, null=True, related_name="+")
    # Its result comes from an earlier pass.
    is_kept = models.BooleanField(default=False)
    final = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    # As compact JSON.
    value = models.TextField()

    class Meta:
        constraints = (UniqueConstraint(fields=["attempt", "n"], name="one_item_a_number"),)
        indexes = (Index(fields=["attempt", "state", "n"], name="items_by_state"),)
