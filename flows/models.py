"""What a workspace defines: flows and agents, each a series of immutable versions."""

from django.db import models
from django.utils import timezone

from flows.workspaces.models import User, Workspace


class Definition(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="definitions")
    kind = models.CharField(max_length=16)
    name = models.CharField(max_length=63)
    # Null only inside the transaction that saves the first version.
    current = models.OneToOneField("Version", models.RESTRICT, null=True, related_name="current_of")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "kind", "name"], name="one_definition_a_name"),)


class Version(models.Model):
    definition = models.ForeignKey(Definition, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(default=timezone.now)
    # Copied from the source, for searching.
    search_text = models.TextField()
    source = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["definition", "number"], name="one_version_a_number"),)
