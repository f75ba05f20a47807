"""The figures of Insights, added up ahead of time. All of it can be worked out again from the executions."""

from django.db import models
from django.db.models import UniqueConstraint

from flows.workspaces.models import Workspace


class _ForStretch(models.Model):
    """About the executions that were started in one stretch of time."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    seconds = models.PositiveIntegerField()
    # In seconds since 1970, and a multiple of `seconds`.
    start = models.BigIntegerField()

    class Meta:
        abstract = True


class Summary(_ForStretch):
    # The JSON of the two parts of `Figures`. A chart of all flows reads only the first.
    roots = models.TextField()
    flows = models.TextField()

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "seconds", "start"], name="one_summary_a_stretch"),)


class StaleMark(_ForStretch):
    """The stretch's summary must be made again. A later change replaces the mark, which so gets another id."""

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "seconds", "start"], name="one_mark_a_stretch"),)


class SummaryProgress(models.Model):
    """Changes to the workspace's executions before this time are in its summaries, or have a mark."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="+")
    marked_at = models.DateTimeField()
