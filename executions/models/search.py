"""What searches read. No query can look inside JSON, and these copies have their secrets masked."""

from django.db import models
from django.db.models import Index, UniqueConstraint

from executions.models.approvals import Approval
from executions.models.executions import Execution
from flows.workspaces.models import Workspace


class SearchValue(models.Model):
    """An execution's input, label, word, trigger, voter, group that was asked, or step that failed or ran again.

    An ask's details count as inputs.
    """

    execution = models.ForeignKey(Execution, models.CASCADE, related_name="search_values", db_index=False)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=8)
    # Each is replaced by its digest if it is too long for an index.
    name = models.TextField()
    value = models.TextField()
    # The execution's, so that the index has its matches in the order of the listing.
    created_at = models.DateTimeField()
    # It comes from the execution's state, and is replaced when that changes.
    follows_state = models.BooleanField(default=False)

    class Meta:
        constraints = (UniqueConstraint(fields=["execution", "kind", "name"], name="one_search_value_a_name"),)
        indexes = (
            Index(fields=["workspace", "kind", "name", "value", "created_at", "execution"], name="executions_by_value"),
        )


class RequestText(models.Model):
    """The words by which a request is found, with their case folded."""

    approval = models.OneToOneField(Approval, models.CASCADE, primary_key=True, related_name="search_text")
    text = models.TextField()
