"""A workspace's notification channels, the messages that are still to be sent, and those posted to Slack."""

from enum import StrEnum

from django.db import models
from django.db.models import UniqueConstraint

from executions.models.approvals import Approval
from flows.models import Definition
from flows.workspaces.models import Contact, Workspace


class Channel(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="channels", db_index=False)
    name = models.CharField(max_length=63)
    service = models.CharField(max_length=64)
    # Encrypted, since an address holds the service's password or token.
    url = models.TextField()
    topics = models.JSONField()
    # It hears only of these flows and of those with one of these labels, each `NAME=VALUE`. With neither, of all.
    flow_ids = models.JSONField(default=list)
    labels = models.JSONField(default=list)
    last_sent_at = models.DateTimeField(null=True)
    # Empty once a later message got through.
    last_error = models.TextField(blank=True)

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "name"], name="one_channel_a_name"),)


class Alert(models.Model):
    """What a channel has been told of a flow's failures."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="+")
    flow = models.ForeignKey(Definition, models.CASCADE, related_name="+", db_index=False)
    is_failing = models.BooleanField(default=False)
    # Further failures are gathered until then.
    quiet_until = models.DateTimeField(null=True)

    class Meta:
        constraints = (UniqueConstraint(fields=["flow", "channel"], name="one_alert_a_flow"),)


class SlackPost(models.Model):
    """A request as it was posted to Slack, which is updated when the request closes."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="slack_posts")
    # Slack knows a message by these two.
    conversation = models.CharField(max_length=64)
    ts = models.CharField(max_length=32)


class DeliveryKind(StrEnum):
    CHANNEL = "channel"
    # News of a request or a flow for a channel. When it is due, it joins a message that gathers others like it.
    NEWS = "news"
    # News of a request. Who hears it is worked out when it is due, and each of them gets one of the next two.
    PEOPLE = "people"
    EMAIL = "email"
    SLACK = "slack"
    SLACK_UPDATE = "slack_update"


class Delivery(models.Model):
    """A message that is due to be sent. It is deleted once it has been, or has been given up."""

    kind = models.CharField(max_length=16, default=DeliveryKind.CHANNEL.value)
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="deliveries")
    contact = models.ForeignKey(Contact, models.CASCADE, null=True, related_name="+")
    slack_post = models.ForeignKey(SlackPost, models.CASCADE, null=True, related_name="+")
    # A message about a request goes when that closes.
    approval = models.ForeignKey(Approval, models.CASCADE, null=True, related_name="deliveries")
    # Set if it is about this flow's failures, or its recovery.
    flow = models.ForeignKey(Definition, models.CASCADE, null=True, related_name="+")
    topic = models.CharField(max_length=32, blank=True)
    due_at = models.DateTimeField(db_index=True)
    # While a message can take more mentions: the latest time to which they may put it off.
    gathers_until = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)
    # Only a channel's message is worded beforehand.
    title = models.TextField()
    body = models.TextField()


class Mention(models.Model):
    """A request or a failure that a message is to tell of."""

    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="mentions")
    approval = models.ForeignKey(Approval, models.CASCADE, null=True, related_name="+")
    topic = models.CharField(max_length=32)
    # What a channel is sent if nothing else is mentioned.
    title = models.TextField(blank=True)
    body = models.TextField(blank=True)
