"""A workspace's notification channels, and the messages that are still to be sent."""

from django.db import models
from django.db.models import UniqueConstraint

from executions.models.approvals import Approval
from flows.workspaces.models import Workspace


class Channel(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="channels", db_index=False)
    name = models.CharField(max_length=63)
    service = models.CharField(max_length=64)
    # Encrypted, since an address holds the service's password or token.
    url = models.TextField()
    topics = models.JSONField()
    last_sent_at = models.DateTimeField(null=True)
    # Empty once a later message got through.
    last_error = models.TextField(blank=True)

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "name"], name="one_channel_a_name"),)


class Delivery(models.Model):
    """A message that is due to be sent. It is deleted once it has been, or has been given up."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    # A message about a request goes when that closes.
    approval = models.ForeignKey(Approval, models.CASCADE, null=True, related_name="deliveries")
    due_at = models.DateTimeField(db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    title = models.TextField()
    body = models.TextField()
