"""The log of a trigger."""

from enum import StrEnum

from django.db import models
from django.utils import timezone

from flows.models import Trigger


class FiringOutcome(StrEnum):
    STARTED = "started"
    # It sent its event.
    SENT = "sent"
    # It made an execution or an event, which waits until the webhook is resumed.
    HELD = "held"
    # Nothing is wrong, and nothing was to start.
    SKIPPED = "skipped"
    FAILED = "failed"
    # A delivery that was turned away unread.
    REFUSED = "refused"


class Firing(models.Model):
    """A schedule's time that came, or a delivery to a webhook."""

    trigger = models.ForeignKey(Trigger, models.CASCADE, related_name="firings")
    at = models.DateTimeField(default=timezone.now)
    outcome = models.CharField(max_length=16)
    reason = models.TextField(blank=True)
    # The one that it started, or that kept it from starting another. A name, since the entry outlasts it.
    execution = models.CharField(max_length=70, blank=True)
    due_at = models.DateTimeField(null=True)
    # What the caller said of its delivery.
    event = models.CharField(max_length=64, blank=True)
    delivery = models.CharField(max_length=64, blank=True)
