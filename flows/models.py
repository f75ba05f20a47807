"""What a workspace defines: flows and agents, each a series of immutable versions, and what agents reach."""

from django.db import models
from django.utils import timezone

from flows.workspaces.models import Member, User, Workspace

# The kinds beside `Flow` and `Agent`: an agent that was tried without being saved, and the flow that tries an agent.
DRAFT, TRIAL = "Draft", "Trial"
# The flow of requests that come from outside.
ASK = "Ask"


class Definition(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="definitions")
    kind = models.CharField(max_length=16)
    name = models.CharField(max_length=63)
    # Null only inside the transaction that saves the first version.
    current = models.OneToOneField("Version", models.RESTRICT, null=True, related_name="current_of")
    # While a flow is paused, its new executions are held.
    paused_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    archived_at = models.DateTimeField(null=True)
    # The name under which `sayso apply --source` manages it, its file in that repository, and the version applied last.
    origin = models.CharField(max_length=63, blank=True)
    origin_path = models.TextField(blank=True)
    origin_version = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "kind", "name"], name="one_definition_a_name"),)


class Version(models.Model):
    definition = models.ForeignKey(Definition, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    # At that time. An admin who saves the same source again makes it so.
    saved_by_admin = models.BooleanField(default=False)
    saved_at = models.DateTimeField(default=timezone.now)
    # As whoever applied it stated them.
    commit = models.TextField(blank=True)
    author = models.TextField(blank=True)
    # Copied from the source, for searching.
    search_text = models.TextField()
    source = models.TextField()
    # For a flow of several files, all of them, as `Bundle.as_data` gives them. `source` is a TOML flow's entry.
    bundle = models.JSONField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["definition", "number"], name="one_version_a_number"),)


class VouchingRight(models.Model):
    """What a service account saves under this name counts as saved by an admin."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="vouching_rights", db_index=False)
    kind = models.CharField(max_length=16)
    name = models.CharField(max_length=63)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["member", "kind", "name"], name="one_right_a_name"),)


class PackageLock(models.Model):
    """The exact packages that a version's Python steps get, as they were resolved when the first of them ran."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="+", db_index=False)
    # The digest of what the steps ask for.
    wanted = models.CharField(max_length=71)
    # In the format of a requirements file.
    text = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["version", "wanted"], name="one_lock_a_need"),)


class Provider(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="providers", db_index=False)
    name = models.CharField(max_length=63)
    kind = models.CharField(max_length=16)
    # Empty for the vendor's own API.
    base_url = models.TextField(blank=True)
    encrypted_key = models.TextField(blank=True)
    prices = models.JSONField(default=dict)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "name"], name="one_provider_a_name"),)


class McpServer(models.Model):
    """Either an address, or a program that is started for each run."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="mcp_servers", db_index=False)
    name = models.CharField(max_length=63)
    description = models.TextField(blank=True)
    url = models.TextField(blank=True)
    command = models.JSONField(default=list)
    image = models.TextField(blank=True)
    # The address's headers, or the program's variables.
    secret_names = models.JSONField(default=list)
    encrypted_secrets = models.TextField(blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["workspace", "name"], name="one_mcp_server_a_name"),)


class Trigger(models.Model):
    """What lasts of a schedule or a webhook from one version to the next. The rest is in the version's Plan."""

    flow = models.ForeignKey(Definition, models.CASCADE, related_name="triggers")
    # The last version that has it, and the trigger's place in its list.
    version = models.ForeignKey(Version, models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=16)
    name = models.TextField()
    # Whose executions it starts: the person who saved the version, or who took the trigger over.
    starter = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    paused_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    # Its starter stopped being an editor, which pauses it in their name. Whoever resumes it takes it over.
    orphaned = models.BooleanField(default=False)
    # The current version no longer has it. The row stays while it is paused, for what it holds and for a restore.
    removed = models.BooleanField(default=False)
    # Set for a schedule that is not paused.
    due_at = models.DateTimeField(null=True, db_index=True)
    last_execution = models.CharField(max_length=70, blank=True)
