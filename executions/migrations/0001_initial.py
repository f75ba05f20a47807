import datetime

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("flows", "0001_initial"),
        ("workspaces", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.TextField()),
                ("n", models.PositiveIntegerField()),
                ("name", models.TextField(blank=True)),
                ("state", models.CharField(max_length=16)),
                ("reason", models.TextField(blank=True)),
                ("outputs", models.JSONField(default=dict)),
                ("queued_at", models.DateTimeField()),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("lease_token", models.CharField(blank=True, max_length=32)),
                ("lease_until", models.DateTimeField(null=True)),
                ("node", models.TextField(blank=True)),
                ("confinement", models.CharField(blank=True, max_length=16)),
                ("command", models.JSONField(default=list)),
                ("scope", models.JSONField(default=dict)),
                ("feedback", models.TextField(blank=True)),
                ("feedback_from", models.JSONField(null=True)),
                ("report", models.JSONField(null=True)),
                ("files_checked", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("state", models.CharField(default="Pending", max_length=24)),
                ("created_at", models.DateTimeField()),
                (
                    "expires_at",
                    models.DateTimeField(default=datetime.datetime(9999, 1, 1, 0, 0, tzinfo=datetime.UTC)),
                ),
                ("closed_at", models.DateTimeField(null=True)),
                ("is_for_block", models.BooleanField(default=False)),
                ("approvers", models.JSONField()),
                ("quorum", models.PositiveSmallIntegerField(default=1)),
                ("digest", models.CharField(max_length=71)),
                ("note", models.TextField(blank=True)),
                ("target", models.TextField()),
                (
                    "barred",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="workspaces.workspace"
                    ),
                ),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="executions.attempt"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("kind", models.CharField(max_length=16)),
                ("size", models.PositiveBigIntegerField()),
                ("digest", models.CharField(max_length=71)),
                ("is_watched", models.BooleanField(default=False)),
                (
                    "approval",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to="executions.approval",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                ("service", models.CharField(max_length=64)),
                ("url", models.TextField()),
                ("topics", models.JSONField()),
                ("last_sent_at", models.DateTimeField(null=True)),
                ("last_error", models.TextField(blank=True)),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="channels",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("title", models.TextField()),
                ("body", models.TextField()),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="executions.approval",
                    ),
                ),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="executions.channel"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Drive",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                ("holds_executions", models.BooleanField(default=False)),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="drives", to="workspaces.workspace"
                    ),
                ),
                ("writers", models.ManyToManyField(related_name="+", to="executions.attempt")),
            ],
        ),
        migrations.CreateModel(
            name="Execution",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=70)),
                ("trigger_kind", models.CharField(blank=True, max_length=16)),
                ("trigger_name", models.TextField(blank=True)),
                ("idempotency_key", models.CharField(max_length=255, null=True)),
                ("depth", models.PositiveSmallIntegerField(default=0)),
                ("url", models.TextField(blank=True)),
                ("starter", models.CharField(blank=True, max_length=150)),
                ("state", models.CharField(default="Pending", max_length=16)),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("deadline", models.DateTimeField(null=True)),
                ("timed_out_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("seq", models.PositiveIntegerField(default=0)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("step_counts", models.JSONField(default=dict)),
                ("pins", models.JSONField(default=dict)),
                ("inputs", models.JSONField(default=dict)),
                ("outputs", models.JSONField(default=dict)),
                ("steps", models.JSONField(default=dict)),
                (
                    "flow",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="executions",
                        to="flows.definition",
                    ),
                ),
                (
                    "parent_attempt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="executions.attempt",
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="flows.version",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="executions",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                ("data", models.JSONField()),
                ("at", models.DateTimeField()),
                ("idempotency_key", models.CharField(blank=True, max_length=255)),
                (
                    "sent_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "execution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="executions.execution"
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.AddField(
            model_name="attempt",
            name="execution",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="attempts",
                to="executions.execution",
            ),
        ),
        migrations.CreateModel(
            name="Artifact",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=71)),
                ("size", models.PositiveBigIntegerField()),
                ("executable", models.BooleanField(default=False)),
                ("name", models.TextField(blank=True)),
                ("role", models.CharField(max_length=16)),
                ("key", models.TextField(blank=True)),
                ("display", models.CharField(max_length=16, null=True)),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="artifacts",
                        to="executions.attempt",
                    ),
                ),
                (
                    "execution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="artifacts", to="executions.execution"
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Firing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("outcome", models.CharField(max_length=16)),
                ("reason", models.TextField(blank=True)),
                ("execution", models.CharField(blank=True, max_length=70)),
                ("due_at", models.DateTimeField(null=True)),
                ("event", models.CharField(blank=True, max_length=64)),
                ("delivery", models.CharField(blank=True, max_length=64)),
                (
                    "trigger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="firings", to="flows.trigger"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="InboxEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("approver", models.CharField(max_length=160)),
                ("expires_at", models.DateTimeField()),
                (
                    "approval",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="inbox_entries",
                        to="executions.approval",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("n", models.PositiveIntegerField()),
                ("state", models.CharField(default="Pending", max_length=16)),
                ("is_kept", models.BooleanField(default=False)),
                ("final", models.BooleanField(default=False)),
                ("reason", models.TextField(blank=True)),
                ("value", models.TextField()),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="executions.attempt",
                    ),
                ),
                (
                    "child",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="executions.execution",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JournalEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.PositiveIntegerField()),
                ("at", models.DateTimeField()),
                ("type", models.CharField(max_length=16)),
                ("actor", models.CharField(blank=True, max_length=150)),
                ("step", models.TextField(blank=True)),
                ("attempt", models.PositiveIntegerField(null=True)),
                ("state", models.CharField(blank=True, max_length=24)),
                ("reason", models.TextField(blank=True)),
                ("note", models.JSONField(null=True)),
                (
                    "execution",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="journal",
                        to="executions.execution",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("run", models.TextField(db_index=True)),
                ("prompt_digest", models.CharField(blank=True, max_length=71)),
                ("answer_digest", models.CharField(blank=True, max_length=71)),
                ("digest", models.CharField(blank=True, max_length=71)),
                ("requests", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("nanodollars", models.PositiveBigIntegerField(default=0)),
                ("estimated_requests", models.PositiveIntegerField(default=0)),
                ("unpriced_requests", models.PositiveIntegerField(default=0)),
                (
                    "agent_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="flows.version"
                    ),
                ),
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="receipt", to="executions.attempt"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Charge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.attempt"
                    ),
                ),
                (
                    "execution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="charges", to="executions.execution"
                    ),
                ),
                (
                    "receipt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.receipt"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seconds_run", models.FloatField()),
                ("outputs", models.JSONField()),
                ("repairs", models.PositiveIntegerField(default=0)),
                ("messages", models.TextField()),
                (
                    "receipt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="bookmark", to="executions.receipt"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ToolCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("n", models.PositiveIntegerField()),
                ("request", models.PositiveIntegerField()),
                ("tool", models.TextField()),
                ("state", models.CharField(default="Pending", max_length=16)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("arguments", models.TextField()),
                ("result", models.TextField(blank=True)),
                (
                    "receipt",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tool_calls",
                        to="executions.receipt",
                    ),
                ),
            ],
            options={
                "ordering": ("n",),
            },
        ),
        migrations.AddField(
            model_name="approval",
            name="tool_call",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="approval",
                to="executions.toolcall",
            ),
        ),
        migrations.CreateModel(
            name="TranscriptEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("kind", models.CharField(max_length=16)),
                ("usage", models.JSONField(null=True)),
                ("text", models.TextField(blank=True)),
                (
                    "receipt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="transcript", to="executions.receipt"
                    ),
                ),
                (
                    "tool_call",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="executions.toolcall",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=80)),
                ("limit", models.PositiveIntegerField()),
                (
                    "standing",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("holding", "Holding"), ("leaving", "Leaving")],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                (
                    "execution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="turns", to="executions.execution"
                    ),
                ),
                (
                    "flow",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="flows.definition",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turnstile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=80)),
                (
                    "flow",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="flows.definition",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=71)),
                ("size", models.PositiveBigIntegerField()),
                ("executable", models.BooleanField(default=False)),
                ("name", models.TextField(blank=True)),
                ("token", models.CharField(max_length=32, unique=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="workspaces.workspace"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("decision", models.CharField(max_length=24)),
                ("comment", models.TextField(blank=True)),
                ("fields", models.JSONField(default=dict)),
                ("at", models.DateTimeField()),
                ("lapsed", models.BooleanField(default=False)),
                (
                    "approval",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="votes", to="executions.approval"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="votes", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Wakeup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "execution",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="wakeups", to="executions.execution"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="channel",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_channel_a_name"),
        ),
        migrations.AddConstraint(
            model_name="drive",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_drive_a_name"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["workspace", "created_at"], name="executions_by_time"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("depth", 0)), fields=["workspace", "created_at"], name="root_executions_by_time"
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["workspace", "state", "created_at"], name="executions_by_state"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["workspace", "started_by", "created_at"], name="executions_by_starter"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["flow", "created_at"], name="executions_by_flow"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["flow", "state", "created_at"], name="executions_by_flow_state"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(fields=["workspace", "changed_at"], name="executions_by_change"),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="executions_due"),
        ),
        migrations.AddConstraint(
            model_name="execution",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_execution_a_name"),
        ),
        migrations.AddConstraint(
            model_name="execution",
            constraint=models.UniqueConstraint(fields=("workspace", "idempotency_key"), name="one_start_a_key"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(condition=models.Q(("state", "Pending")), fields=["queued_at"], name="attempts_queued"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("lease_until__isnull", False)), fields=["lease_until"], name="attempts_leased"
            ),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(fields=("execution", "step", "n"), name="one_attempt_a_number"),
        ),
        migrations.AddIndex(
            model_name="inboxentry",
            index=models.Index(fields=["workspace", "approver", "expires_at", "approval"], name="inbox_by_urgency"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["attempt", "state", "n"], name="items_by_state"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("attempt", "n"), name="one_item_a_number"),
        ),
        migrations.AddConstraint(
            model_name="journalentry",
            constraint=models.UniqueConstraint(fields=("execution", "seq"), name="one_entry_a_number"),
        ),
        migrations.AddConstraint(
            model_name="toolcall",
            constraint=models.UniqueConstraint(fields=("receipt", "n"), name="one_call_a_number"),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["workspace", "state"], name="approvals_by_state"),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["workspace", "closed_at"], name="approvals_by_closing"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_approval_a_name"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["flow", "key", "standing", "id"], name="turns_in_order"),
        ),
        migrations.AddConstraint(
            model_name="turnstile",
            constraint=models.UniqueConstraint(fields=("flow", "key"), name="one_admission_a_queue"),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(
                condition=models.Q(("lapsed", False)), fields=("approval", "user"), name="one_vote_a_person"
            ),
        ),
    ]
