"""What happens: executions, and everything that belongs to one."""

from datetime import UTC, datetime

from django.db import models
from django.db.models import Index, Q, UniqueConstraint
from django.utils import timezone

from executions.engine.states import ApprovalState, State
from flows.models import Definition, Version
from flows.workspaces.models import User, Workspace

# Stands for "no deadline" where rows are sorted by theirs.
NEVER = datetime(9999, 1, 1, tzinfo=UTC)


class Execution(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="executions")
    name = models.CharField(max_length=70)
    flow = models.ForeignKey(Definition, models.PROTECT, related_name="executions")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    idempotency_key = models.CharField(max_length=255, null=True)
    parent_attempt = models.OneToOneField("Attempt", models.CASCADE, null=True, related_name="child")
    depth = models.PositiveSmallIntegerField(default=0)

    state = models.CharField(max_length=16, default=State.PENDING.value)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    deadline = models.DateTimeField(null=True)
    # When the sweeper must look at it next.
    due_at = models.DateTimeField(null=True)
    # The number of its last journal entry, and when that was written.
    seq = models.PositiveIntegerField(default=0)
    changed_at = models.DateTimeField(default=timezone.now)
    step_counts = models.JSONField(default=dict)

    # The large columns come last, so that a listing never reads past them.
    LARGE_COLUMNS = ("pins", "inputs", "outputs", "steps")
    pins = models.JSONField(default=dict)
    inputs = models.JSONField(default=dict)
    outputs = models.JSONField(default=dict)
    # Every step's state, which a transition reads and writes as one: see `store.snapshots`.
    steps = models.JSONField(default=dict)

    class Meta:
        constraints = (
            UniqueConstraint(fields=["workspace", "name"], name="one_execution_a_name"),
            UniqueConstraint(fields=["workspace", "idempotency_key"], name="one_start_a_key"),
        )
        indexes = (
            Index(fields=["workspace", "state"], name="executions_by_state"),
            Index(fields=["workspace", "changed_at"], name="executions_by_change"),
            Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="executions_due"),
        )


class Attempt(models.Model):
    execution = models.ForeignKey(Execution, models.CASCADE, related_name="attempts", db_index=False)
    step = models.TextField()
    n = models.PositiveIntegerField()
    name = models.TextField(blank=True)
    state = models.CharField(max_length=16)
    reason = models.TextField(blank=True)
    outputs = models.JSONField(default=dict)
    queued_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    # Set from the claim until the program has ended, which can be after the attempt was cancelled.
    lease_token = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True)
    node = models.TextField(blank=True)
    confinement = models.CharField(max_length=16, blank=True)
    command = models.JSONField(default=list)
    # The values that its program's templates read.
    scope = models.JSONField(default=dict)

    class Meta:
        constraints = (UniqueConstraint(fields=["execution", "step", "n"], name="one_attempt_a_number"),)
        indexes = (
            Index(fields=["queued_at"], condition=Q(started_at=None, finished_at=None), name="attempts_queued"),
            Index(fields=["lease_until"], condition=Q(lease_until__isnull=False), name="attempts_leased"),
        )


class Receipt(models.Model):
    """Which agent an attempt ran, on what prompt, with what answer."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, related_name="receipt")
    run = models.TextField(db_index=True)
    agent_version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    prompt_digest = models.CharField(max_length=71, blank=True)
    answer_digest = models.CharField(max_length=71, blank=True)


class Approval(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="approvals")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="approvals")
    name = models.TextField()
    state = models.CharField(max_length=24, default=ApprovalState.PENDING.value)
    # Each with a space on both sides, so that every database can search for one.
    approvers = models.TextField()
    digest = models.CharField(max_length=71)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(default=NEVER)
    closed_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)
    target = models.TextField()

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "name"], name="one_approval_a_name"),)
        indexes = (Index(fields=["workspace", "state", "expires_at"], name="approvals_by_urgency"),)


class Vote(models.Model):
    approval = models.ForeignKey(Approval, models.CASCADE, related_name="votes", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    decision = models.CharField(max_length=24)
    comment = models.TextField(blank=True)
    at = models.DateTimeField()

    class Meta:
        ordering = ("pk",)
        constraints = (UniqueConstraint(fields=["approval", "user"], name="one_vote_a_person"),)


class Event(models.Model):
    execution = models.ForeignKey(Execution, models.CASCADE, related_name="events")
    name = models.CharField(max_length=63)
    data = models.JSONField()
    sent_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField()
    idempotency_key = models.CharField(max_length=255, blank=True)

    class Meta:
        ordering = ("pk",)


class JournalEntry(models.Model):
    """One change. Entries are only ever added, and `seq` counts up by one within an execution."""

    execution = models.ForeignKey(Execution, models.CASCADE, related_name="journal", db_index=False)
    seq = models.PositiveIntegerField()
    at = models.DateTimeField()
    type = models.CharField(max_length=16)
    actor = models.CharField(max_length=150, blank=True)
    step = models.TextField(blank=True)
    attempt = models.PositiveIntegerField(null=True)
    state = models.CharField(max_length=24, blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        constraints = (UniqueConstraint(fields=["execution", "seq"], name="one_entry_a_number"),)


class Wakeup(models.Model):
    """An execution's parent or child changed, and it has not looked yet."""

    execution = models.ForeignKey(Execution, models.CASCADE, related_name="wakeups")
    created_at = models.DateTimeField(default=timezone.now)


class Drive(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="drives")
    name = models.CharField(max_length=63)
    holds_executions = models.BooleanField(default=False)
    writers = models.ManyToManyField(Attempt, related_name="+")

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "name"], name="one_drive_a_name"),)
