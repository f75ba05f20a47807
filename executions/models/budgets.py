"""A workspace's budget, what it has spent in each month, and which executions have been warned of."""

from django.db import models
from django.db.models import UniqueConstraint

from executions.models.executions import Execution
from flows.workspaces.models import Workspace


class MonthlyBudget(models.Model):
    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="+")
    tokens = models.PositiveBigIntegerField(null=True)
    usd = models.FloatField(null=True)


class MonthlySpend(models.Model):
    """It outlasts the executions, so that deleting them frees no budget. Its lock makes budget checks take turns."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    # Its first day, in UTC.
    month = models.DateField()
    # As in `Usage`.
    requests = models.PositiveBigIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    nanodollars = models.PositiveBigIntegerField(default=0)
    estimated_requests = models.PositiveBigIntegerField(default=0)
    unpriced_requests = models.PositiveBigIntegerField(default=0)
    # The warnings that have been sent, each with the limits that held then.
    announced = models.JSONField(default=list)

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "month"], name="one_spend_a_month"),)


class BudgetWarning(models.Model):
    """Channels have been told that the execution's budget is nearly spent."""

    execution = models.OneToOneField(Execution, models.CASCADE, related_name="+")
