"""Files and directories that pass through executions. A row names its content by digest, and never changes."""

from enum import StrEnum
from typing import cast

from django.db import models
from django.utils import timezone

from executions.content.store import Content
from executions.models.attempts import Attempt
from executions.models.executions import Execution
from flows.language.contract import ArtifactKind
from flows.workspaces.models import Workspace


class ArtifactRole(StrEnum):
    # Given at the start.
    INPUT = "input"
    WORKTREE = "worktree"
    # Accepted from an attempt.
    OUTPUT = "output"
    SUPPLEMENTAL = "supplemental"


class Stored(models.Model):
    kind = models.CharField(max_length=16)
    digest = models.CharField(max_length=71)
    size = models.PositiveBigIntegerField()
    executable = models.BooleanField(default=False)
    # What it was called where it came from.
    name = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def content(self) -> Content:
        return Content(cast(ArtifactKind, self.kind), self.digest, self.size, self.executable)


class Artifact(Stored):
    execution = models.ForeignKey(Execution, models.CASCADE, related_name="artifacts")
    attempt = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="artifacts")
    role = models.CharField(max_length=16)
    # For a supplemental artifact, its path.
    key = models.TextField(blank=True)
    # Null for a directory.
    display = models.CharField(max_length=16, null=True)

    class Meta:
        ordering = ("pk",)


class Upload(Stored):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="uploads")
    token = models.CharField(max_length=32, unique=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
