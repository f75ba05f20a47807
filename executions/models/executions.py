"""An execution, and what belongs to it as a whole."""

from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Index, Q, UniqueConstraint
from django.utils import timezone

from executions.content.store import Store
from executions.engine.states import State
from flows.models import Definition, Version
from flows.workspaces.models import User, Workspace

STORE_FOLDER = "store"


# Each step asks for the same few folders several times, and pathlib is slow.
@lru_cache(maxsize=256)
def _joined(folder: Path, *names: str) -> Path:
    return folder.joinpath(*names)


def workspace_folder(workspace_id: int, *names: str) -> Path:
    return _joined(settings.DATA_DIR, "workspaces", str(workspace_id), *names)


class Hold(StrEnum):
    """Whose pause holds an execution."""

    WEBHOOK = "webhook"
    FLOW = "flow"


class Execution(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="executions", db_index=False)
    name = models.CharField(max_length=70)
    flow = models.ForeignKey(Definition, models.PROTECT, related_name="executions", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    # Empty unless a schedule or a webhook started it, or its root.
    trigger_kind = models.CharField(max_length=16, blank=True)
    trigger_name = models.TextField(blank=True)
    idempotency_key = models.CharField(max_length=255, null=True)
    parent_attempt = models.ForeignKey("Attempt", models.CASCADE, null=True, related_name="children")
    depth = models.PositiveSmallIntegerField(default=0)
    # It only holds a request that came from outside, and is shown nowhere as an execution.
    is_ask = models.BooleanField(default=False)
    # Whether the step that called it is behind an approval, in its own flow or through its callers.
    behind_approval = models.BooleanField(default=False)
    # The digest of the zip of files that its caller handed to it, which is in the caller's store.
    handed_files = models.CharField(max_length=71, blank=True)
    # False for a child that runs under the entry that one of its callers holds in the same queue.
    obeys_concurrency = models.BooleanField(default=True)
    # What expressions read as `execution.url` and `execution.started_by`, here so that no transition looks them up.
    url = models.TextField(blank=True)
    starter = models.CharField(max_length=150, blank=True)
    # The W3C trace context within which it runs: its caller's, or after a retry its own earlier span's.
    traceparent = models.CharField(max_length=55, blank=True)

    state = models.CharField(max_length=16, default=State.PENDING.value)
    # A `Hold` keeps it `Pending`, with no deadline and no queue entry.
    held = models.CharField(max_length=8, blank=True)
    # The username of whoever paused it after it had begun.
    paused_by = models.CharField(max_length=150, blank=True)
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The time for which a schedule started it, or its root.
    scheduled_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    deadline = models.DateTimeField(null=True)
    timed_out_at = models.DateTimeField(null=True)
    # Why its caller no longer waits for it, unless a person cancelled that.
    abandoned = models.TextField(blank=True)
    # When the sweeper must look at it next.
    due_at = models.DateTimeField(null=True)
    # The number of its last journal entry, and when that was written.
    seq = models.PositiveIntegerField(default=0)
    changed_at = models.DateTimeField(default=timezone.now)
    step_counts = models.JSONField(default=dict)

    # The large columns come last, so that a listing never reads past them.
    LARGE_COLUMNS = ("pins", "inputs", "outputs", "steps", "variables", "environment_secrets", "runners")
    pins = models.JSONField(default=dict)
    # Fixed when its root starts: see `flows.definitions.values`.
    variables = models.JSONField(default=dict)
    environment_secrets = models.JSONField(default=list)
    runners = models.JSONField(default=dict)
    inputs = models.JSONField(default=dict)
    outputs = models.JSONField(default=dict)
    # Every step's state, which a transition reads and writes as one: see `snapshots.py`.
    steps = models.JSONField(default=dict)

    class Meta:
        constraints = (
            UniqueConstraint(fields=["workspace", "name"], name="one_execution_a_name"),
            UniqueConstraint(fields=["workspace", "idempotency_key"], name="one_start_a_key"),
        )
        indexes = (
            # One for each filter of the listing, which is sorted by time.
            Index(fields=["workspace", "created_at"], name="executions_by_time"),
            Index(
                fields=["workspace", "created_at"], condition=Q(depth=0, is_ask=False), name="root_executions_by_time"
            ),
            Index(fields=["workspace", "state", "created_at"], name="executions_by_state"),
            Index(fields=["workspace", "started_by", "created_at"], name="executions_by_starter"),
            Index(fields=["flow", "created_at"], name="executions_by_flow"),
            Index(fields=["flow", "state", "created_at"], name="executions_by_flow_state"),
            Index(fields=["workspace", "changed_at"], name="executions_by_change"),
            Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="executions_due"),
            Index(fields=["workspace", "started_by", "finished_at"], condition=Q(is_ask=True), name="asks_by_account"),
        )

    @property
    def own_folder(self) -> Path:
        """What is deleted with it: its logs, answers, JSON and artifacts, and its drive if it names none."""
        return self.own_path()

    def own_path(self, *names: str) -> Path:
        return workspace_folder(self.workspace_id, "executions", self.name, *names)

    @property
    def store_folder(self) -> Path:
        return self.own_path(STORE_FOLDER)

    @property
    def store(self) -> Store:
        """The store of its artifacts, its steps' JSON and the files that its requests show."""
        return Store(self.store_folder)

    def load(self, digest: str) -> bytes:
        return self.store.path(digest).read_bytes()

    def name_within(self, step_id: str, suffix: int | str) -> str:
        """The name of an attempt or a request. It has no `/`, so that it fits in one segment of a URL."""
        return self.name if self.is_ask else f"{self.name}.{step_id.replace('/', '~')}.{suffix}"


class Event(models.Model):
    execution = models.ForeignKey(Execution, models.CASCADE, related_name="events")
    name = models.CharField(max_length=63)
    # The outputs and the JSON of the wait that takes it.
    data = models.JSONField()
    json = models.JSONField(null=True)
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
    # On the first entry that a call of the engine caused: what it takes to replay that call. See `backtest.notes`.
    note = models.JSONField(null=True)

    class Meta:
        constraints = (UniqueConstraint(fields=["execution", "seq"], name="one_entry_a_number"),)


class Wakeup(models.Model):
    """A mark that an execution's parent or child has changed, and that the execution has not looked yet."""

    execution = models.ForeignKey(Execution, models.CASCADE, related_name="wakeups")
    created_at = models.DateTimeField(default=timezone.now)
