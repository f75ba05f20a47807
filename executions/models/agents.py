"""The record of an agent's run: its receipt, and for a model what was said and done."""

from enum import StrEnum

from django.db import models
from django.db.models import Index, Q, UniqueConstraint

from executions.models.attempts import Attempt
from executions.models.executions import Execution
from flows.models import Version


class CallState(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    # It began, and how far it got is not known.
    INTERRUPTED = "Interrupted"
    # These never began.
    INVALID = "Invalid"
    BLOCKED = "Blocked"
    DENIED = "Denied"
    EXPIRED = "Expired"
    CANCELLED = "Cancelled"


class EntryKind(StrEnum):
    INSTRUCTIONS = "instructions"
    PROMPT = "prompt"
    REPLY = "reply"
    TOOL_CALL = "tool_call"
    TOOL_APPROVAL = "tool_approval"
    TOOL_RESULT = "tool_result"
    NOTE = "note"


class Receipt(models.Model):
    """Which agent an attempt ran, on what prompt, with what answer and at what cost."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, related_name="receipt")
    run = models.TextField(db_index=True)
    agent_version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    prompt_digest = models.CharField(max_length=71, blank=True)
    answer_digest = models.CharField(max_length=71, blank=True)
    # Set, and recorded in the audit log, once nothing can change any more.
    digest = models.CharField(max_length=71, blank=True)

    # As in `Usage`.
    requests = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    nanodollars = models.PositiveBigIntegerField(default=0)
    estimated_requests = models.PositiveIntegerField(default=0)
    unpriced_requests = models.PositiveIntegerField(default=0)
    # While a request is under way: what its reply is assumed to take of the budgets that it shares with other runs.
    reserved_tokens = models.PositiveIntegerField(default=0)
    reserved_nanodollars = models.PositiveBigIntegerField(default=0)

    class Meta:
        indexes = (Index(fields=["attempt"], condition=Q(reserved_tokens__gt=0), name="receipts_reserving"),)


class Charge(models.Model):
    """Counts a model agent's run toward its own attempt, or toward one above it that called its flow.

    So a total takes one query at any depth, and a child never writes to its parent's rows.
    """

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="+")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="+")
    execution = models.ForeignKey(Execution, models.CASCADE, related_name="charges")


class Bookmark(models.Model):
    """What a paused run needs in order to go on. It is deleted when the run ends."""

    receipt = models.OneToOneField(Receipt, models.CASCADE, related_name="bookmark")
    seconds_run = models.FloatField()
    outputs = models.JSONField()
    # How often its result has been sent back to be mended.
    repairs = models.PositiveIntegerField(default=0)
    # In the agent library's own format. Encrypted, as it holds signed parts that cannot be masked.
    messages = models.TextField()


class ToolCall(models.Model):
    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="tool_calls", db_index=False)
    # Counts the run's calls from 1, and says in reply to which of its requests this one was made.
    n = models.PositiveIntegerField()
    request = models.PositiveIntegerField()
    tool = models.TextField()
    state = models.CharField(max_length=16, default=CallState.PENDING.value)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    # JSON, as it is shown and as it runs. For an invalid call, whatever the model sent.
    arguments = models.TextField()
    # What the model is told.
    result = models.TextField(blank=True)

    class Meta:
        ordering = ("n",)
        constraints = (UniqueConstraint(fields=["receipt", "n"], name="one_call_a_number"),)


class TranscriptEntry(models.Model):
    """Entries are only ever added, so a reader can follow them by id."""

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="transcript")
    at = models.DateTimeField()
    kind = models.CharField(max_length=16)
    tool_call = models.ForeignKey(ToolCall, models.CASCADE, null=True, related_name="+")
    # The usage of the request that a reply answers.
    usage = models.JSONField(null=True)
    text = models.TextField(blank=True)
