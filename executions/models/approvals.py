"""Requests for a person's decision."""

from datetime import UTC, datetime
from enum import StrEnum

from django.db import models
from django.db.models import Index, Q, QuerySet, UniqueConstraint

from executions.engine.states import ApprovalState
from executions.models.agents import ToolCall
from executions.models.attempts import Attempt
from flows.base.rows import prepared
from flows.workspaces.models import Token, User, Workspace

# Stands for "no deadline" where rows are sorted by theirs.
NEVER = datetime(9999, 1, 1, tzinfo=UTC)


class ApprovalKind(StrEnum):
    # Whether an approval step succeeds.
    STEP = "step"
    # Whether a model agent may make one call.
    TOOL_CALL = "tool_call"
    # Whether to retry a blocked step. The request belongs to that step's last attempt.
    BLOCK = "block"


class Approval(models.Model):
    """What a request asks never changes. When something that it shows does, another takes its place."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="approvals")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="approvals")
    kind = models.CharField(max_length=16, default=ApprovalKind.STEP.value)
    tool_call = models.OneToOneField(ToolCall, models.CASCADE, null=True, related_name="approval")
    name = models.TextField()
    state = models.CharField(max_length=24, default=ApprovalState.PENDING.value)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(default=NEVER)
    closed_at = models.DateTimeField(null=True)

    # The text of each `Approver`. Escalation and reassignment add to them, and `added` says which did, by approver.
    approvers = models.JSONField()
    added = models.JSONField(default=dict)
    # The approvers that were computed. They count only while they are among `within`, unless that is empty.
    computed = models.JSONField(default=list)
    within = models.JSONField(default=list)
    excluded = models.JSONField(default=list)
    # The protections that rest on this approval. Whoever approves must be among each of these.
    required = models.JSONField(default=list)
    # The escalations to come, in order, each with `at` and `to`. The first is due at `due_at`.
    escalations = models.JSONField(default=list)
    due_at = models.DateTimeField(null=True)
    quorum = models.PositiveSmallIntegerField(default=1)
    # The starter, where `self_approval` is false.
    barred = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    # With the starter, whoever saved the trigger that started it. They differ once a trigger has been taken over.
    barred_author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    digest = models.CharField(max_length=71)
    note = models.TextField(blank=True)
    target = models.TextField()
    # For a request from outside: the facts that it shows, its labels, and the token that made it, if that still exists.
    details = models.JSONField(null=True)
    labels = models.JSONField(default=dict)
    token = models.ForeignKey(Token, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "name"], name="one_approval_a_name"),)
        indexes = (
            Index(fields=["workspace", "state"], name="approvals_by_state"),
            Index(fields=["workspace", "closed_at"], name="approvals_by_closing"),
            Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="approvals_to_escalate"),
        )

    def all_votes(self) -> "list[Vote]":
        """A listing prefetches them into an attribute, since Django's own cache would build a query for each row."""
        listed = getattr(self, "listed_votes", None)
        return _votes_on(self.pk) if listed is None else list(listed)

    def all_attachments(self) -> "list[Attachment]":
        if (listed := getattr(self, "listed_attachments", None)) is None:
            for attachment in (listed := _attachments_of(self.pk)):
                attachment.approval = self
        return list(listed)

    @property
    def is_ask(self) -> bool:
        return self.details is not None


class InboxEntry(models.Model):
    """One approver of an open request. It lets an inbox be read from an index, however many requests are open."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="inbox_entries")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    approver = models.CharField(max_length=160)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = (
            Index(fields=["workspace", "approver", "expires_at", "approval"], name="inbox_by_urgency"),
            # PostgreSQL cannot merge several names' entries in order, and would sort them all for each page.
            Index(fields=["workspace", "expires_at", "approval", "approver"], name="inbox_in_order"),
        )


class Attachment(models.Model):
    """A file as it was when the request was made. Its copy is stored under its digest."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="attachments")
    path = models.TextField()
    kind = models.CharField(max_length=16)
    size = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=71)
    # It lies in the drive, where it must stay as it is for the approval to hold.
    is_watched = models.BooleanField(default=False)
    # A step behind the approval has deleted or rewritten it.
    is_used_up = models.BooleanField(default=False)

    class Meta:
        ordering = ("pk",)


class Vote(models.Model):
    approval = models.ForeignKey(Approval, models.CASCADE, related_name="votes")
    user = models.ForeignKey(User, models.PROTECT, related_name="votes")
    # The absent approver, if the voter covers for one.
    on_behalf_of = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decision = models.CharField(max_length=24)
    comment = models.TextField(blank=True)
    fields = models.JSONField(default=dict)
    at = models.DateTimeField()
    # Set if the voter stopped being an approver while the request was still open.
    lapsed = models.BooleanField(default=False)

    class Meta:
        ordering = ("pk",)
        constraints = (
            UniqueConstraint(fields=["approval", "user"], condition=Q(lapsed=False), name="one_vote_a_person"),
        )


@prepared
def _votes_on(approval_id: int) -> QuerySet[Vote]:
    return Vote.objects.filter(approval=approval_id).select_related("user", "on_behalf_of")


@prepared
def _attachments_of(approval_id: int) -> QuerySet[Attachment]:
    return Attachment.objects.filter(approval=approval_id)
