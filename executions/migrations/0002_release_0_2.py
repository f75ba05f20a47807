from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.migrations.state import StateApps
from django.db.models.functions import Cast, TruncMonth

from executions.approvals.search import columns_of, groups_among, named_values, words_of
from executions.store.indexing import Condition, fixed_values
from executions.worker.programs.masking import masker_for
from flows.base.errors import ConflictError
from flows.base.rows import insert_many
from flows.language.documents import Document, Kind
from flows.language.plan import Plan
from flows.language.yaml_format.reader import read, read_old
from flows.workspaces.encryption import decrypt


def describe_drives(apps: StateApps, _editor: object) -> None:
    """Who may have written each drive, and which secrets its folders may hold. Only YAML flows can name a drive."""
    for drive in apps.get_model("executions", "Drive").objects.all():
        versions = apps.get_model("flows", "Version").objects.filter(definition__workspace=drive.workspace_id)
        by_editors = drive.writers.filter(execution__version__saved_by_admin=False).order_by("pk")
        drive.unvouched_writer = by_editors.values_list("execution__flow__name", flat=True).last() or ""
        if drive.holds_executions:
            flows = versions.filter(definition__kind="Flow", bundle__isnull=True, source__contains=drive.name)
            held = [
                each
                for each in _documents(flows, "Flow")
                if isinstance(each.compiled, Plan) and each.compiled.drive == drive.name
            ]
            agents = versions.filter(definition__kind="Agent", definition__name__in=_named(held, "Agent"))
            drive.secrets = _named(held + _documents(agents, "Agent"), "Secret")
        drive.save()


def describe_children(apps: StateApps, _editor: object) -> None:
    """None has a turn in its queue. One that is still under way may be behind its caller's approval."""
    children = apps.get_model("executions", "Execution").objects.filter(parent_attempt__isnull=False)
    children.update(obeys_concurrency=False)
    versions = apps.get_model("flows", "Version").objects
    for depth in (1, 2):
        unfinished = children.filter(depth=depth, finished_at=None)
        unfinished.filter(parent_attempt__execution__behind_approval=True).update(behind_approval=True)
        for version_id in set(unfinished.values_list("parent_attempt__execution__version", flat=True)):
            plan = _documents(versions.filter(pk=version_id), "Flow")[0].compiled
            if isinstance(plan, Plan):
                called = unfinished.filter(parent_attempt__execution__version=version_id)
                called.filter(parent_attempt__step__in=plan.behind_approval).update(behind_approval=True)


def mark_changed_data(apps: StateApps, _editor: object) -> None:
    """In executions that can still go on: outputs that may have been masked, and files that may have been used up."""
    executions = apps.get_model("executions", "Execution").objects.exclude(state__in=("Succeeded", "Cancelled"))
    programs = apps.get_model("executions", "Attempt").objects.exclude(node="")
    with_masks = executions.annotate(text=Cast("steps", models.TextField())).filter(text__contains="***")
    for pk, steps in with_masks.values_list("pk", "steps"):
        for step_id, step in steps.items():
            masked = sorted(key for key, value in step.get("outputs", {}).items() if "***" in value)
            if masked and programs.filter(execution=pk, step=step_id).exists():
                step["masked"] = masked
                executions.filter(pk=pk).update(steps=steps)
    later = programs.filter(
        execution=models.OuterRef("approval__attempt__execution"),
        started_at__gte=models.OuterRef("approval__closed_at"),
    )
    files = apps.get_model("executions", "Attachment").objects.filter(is_watched=True, approval__state="Approved")
    files.filter(models.Exists(later), approval__attempt__execution__in=executions).update(is_used_up=True)


def name_request_kinds(apps: StateApps, _editor: object) -> None:
    """The column was a flag for a blocked step's request. As text, SQLite spells that `1` and PostgreSQL `true`."""
    requests = apps.get_model("executions", "Approval").objects
    requests.filter(kind__in=("1", "true")).update(kind="block")
    requests.filter(tool_call__isnull=False).update(kind="tool_call")
    requests.exclude(kind__in=("block", "tool_call")).update(kind="step")


def index_for_search(apps: StateApps, _editor: object) -> None:
    """Index executions and requests. Any secret of its workspace is masked in each, as 0.1.0 kept no earlier ones."""
    text_row, value_row = (apps.get_model("executions", name) for name in ("RequestText", "SearchValue"))
    secrets: dict[int, set[str]] = defaultdict(set)
    for workspace_id, stored in apps.get_model("workspaces", "Secret").objects.values_list("workspace", "encrypted"):
        with suppress(ConflictError):
            secrets[workspace_id].add(decrypt(stored))

    @cache
    def labels_of(version_id: int) -> dict[str, str]:
        flows = apps.get_model("flows", "Version").objects.filter(pk=version_id, bundle__isnull=True)
        return next((each.metadata.get("labels", {}) for each in _documents(flows, "Flow")), {})

    masker_of = cache(lambda workspace_id: masker_for(secrets[workspace_id]))

    def hidden(execution: Any, text: str) -> str:
        return masker_of(execution.workspace_id)(text.encode()).decode()

    def inputs_of(execution: Any) -> dict[str, str]:
        return {name: hidden(execution, text) for name, text in execution.inputs.items()}

    for batch in _batches(apps.get_model("executions", "Execution").objects.defer("pins", "outputs")):
        rows = []
        for execution in batch:
            rows += columns_of(
                execution, fixed_values(execution, inputs_of(execution), labels_of(execution.version_id))
            )
            rows += columns_of(execution, Condition.of(execution).values(), follows_state=True)
        rows += _retries_and_approvers(apps, {execution.pk: execution for execution in batch})
        insert_many(value_row, rows, ignore_conflicts=True)
    for batch in _batches(apps.get_model("executions", "Approval").objects.select_related("attempt__execution")):
        texts = []
        for request in batch:
            execution = request.attempt.execution
            values = named_values(inputs_of(execution), labels_of(execution.version_id))
            texts.append(
                text_row(approval=request, text=words_of(request.name, hidden(execution, request.target), values))
            )
        text_row.objects.bulk_create(texts, ignore_conflicts=True)


def _retries_and_approvers(apps: StateApps, by_id: dict[int, Any]) -> Iterator[dict[str, object]]:
    again = apps.get_model("executions", "Attempt").objects.filter(execution__in=by_id, item=0, n=2)
    votes = apps.get_model("executions", "Vote").objects.filter(approval__attempt__execution__in=by_id)
    for pk, step in again.values_list("execution", "step"):
        yield from columns_of(by_id[pk], {("again", step): ""})
    for pk, voter in votes.values_list("approval__attempt__execution", "user__username"):
        yield from columns_of(by_id[pk], {("voter", voter): ""})
    closed = (
        apps.get_model("executions", "Approval").objects.filter(attempt__execution__in=by_id).exclude(closed_at=None)
    )
    for pk, approvers in closed.values_list("attempt__execution", "approvers"):
        yield from columns_of(by_id[pk], groups_among(approvers))


def _batches(rows: models.QuerySet[Any]) -> Iterator[list[Any]]:
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:500]):
        yield batch
        last = batch[-1].pk


def _documents(versions: models.QuerySet[Any], kind: Kind) -> list[Document]:
    def document(source: str) -> Document:
        reading = read(source, default_kind=kind)
        return (reading if reading.valid else read_old(source, kind)).documents[0]

    return [document(source) for source in versions.values_list("source", flat=True)]


def _named(documents: list[Document], kind: str) -> list[str]:
    return sorted({each.name for document in documents for each in document.references if each.kind == kind})


def table(name: str, fields: dict[str, Any], **options: list[Any]) -> migrations.CreateModel:
    key: Any = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
    return migrations.CreateModel(name, [("id", key), *fields.items()], options)


def business_keys() -> list[migrations.CreateModel]:
    def flow() -> Any:
        return models.ForeignKey("flows.definition", models.CASCADE, "+", db_index=False)

    event: dict[str, Any] = {
        "workspace": models.ForeignKey("workspaces.workspace", models.CASCADE, "keyed_events"),
        "name": models.CharField(max_length=63),
        "key": models.CharField(max_length=256),
        "at": models.DateTimeField(),
        "expires_at": models.DateTimeField(null=True, db_index=True),
        "sent_by": models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+", null=True, db_index=False),
        "trigger": models.ForeignKey("flows.trigger", models.SET_NULL, "events", null=True, db_index=False),
        "idempotency_key": models.CharField(max_length=255, null=True),
        "body": models.TextField(),
        "size": models.PositiveIntegerField(),
    }
    taking = {
        "event": models.ForeignKey("executions.keyedevent", models.CASCADE, "takings", db_index=False),
        "flow": flow(),
        "execution": models.CharField(max_length=70),
        "step": models.TextField(),
    }
    wait = {
        "attempt": models.OneToOneField("executions.attempt", models.CASCADE, related_name="+"),
        "workspace": models.ForeignKey("workspaces.workspace", models.CASCADE, "+", db_index=False),
        "flow": flow(),
        "name": models.CharField(max_length=63),
        "key": models.CharField(max_length=256),
        "due_at": models.DateTimeField(null=True),
    }
    unique_key = {
        "flow": flow(),
        "key": models.CharField(max_length=256),
        "execution": models.ForeignKey("executions.execution", models.CASCADE, "+", null=True),
    }
    unique, index = models.UniqueConstraint, models.Index
    return [
        table(
            "KeyedEvent",
            event,
            constraints=[unique(fields=("workspace", "idempotency_key"), name="one_keyed_event_a_key")],
            indexes=[
                index(fields=["workspace", "name", "key"], name="keyed_events_by_key"),
                index(fields=["workspace", "size"], name="keyed_events_sizes"),
                index(fields=["trigger", "at"], name="keyed_events_by_trigger"),
            ],
        ),
        table("Taking", taking, constraints=[unique(fields=("event", "flow"), name="one_taking_a_flow")]),
        table(
            "KeyedWait",
            wait,
            indexes=[
                index(fields=["workspace", "name", "key"], name="keyed_waits_by_key"),
                index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="keyed_waits_due"),
            ],
        ),
        table("UniqueKey", unique_key, constraints=[unique(fields=("flow", "key"), name="one_execution_a_unique_key")]),
    ]


def add_up_months(apps: StateApps, _editor: object) -> None:
    """So that a budget which is set after the upgrade counts what its month has already used."""
    receipts = apps.get_model("executions", "Receipt").objects.filter(requests__gt=0)
    months = receipts.values_list("attempt__execution__workspace", TruncMonth("attempt__queued_at"))
    names = ("requests", "input_tokens", "output_tokens", "nanodollars", "estimated_requests", "unpriced_requests")
    for workspace_id, month, *sums in months.annotate(*map(models.Sum, names)):
        spent = dict(zip(names, sums, strict=True))
        apps.get_model("executions", "MonthlySpend").objects.create(workspace_id=workspace_id, month=month, **spent)


class Migration(migrations.Migration):
    dependencies = [
        ("executions", "0001_initial"),
        ("workspaces", "0002_release_0_2"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        # Only the models' names change. Their tables stay as they are.
        migrations.AlterModelTable(name="turn", table="executions_turn"),
        migrations.AlterModelTable(name="turnstile", table="executions_turnstile"),
        migrations.RenameModel(old_name="Turn", new_name="QueueEntry"),
        migrations.RenameModel(old_name="Turnstile", new_name="QueueLock"),
        migrations.AlterField(
            model_name="queueentry",
            name="execution",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="queue_entries", to="executions.execution"
            ),
        ),
        migrations.AddField(
            model_name="execution", name="handed_files", field=models.CharField(blank=True, max_length=71)
        ),
        migrations.AddField(model_name="execution", name="held", field=models.CharField(blank=True, max_length=8)),
        migrations.AddField(
            model_name="approval",
            name="barred_author",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="drive", name="unvouched_writer", field=models.CharField(blank=True, max_length=63)
        ),
        migrations.AddField(model_name="drive", name="secrets", field=models.JSONField(default=list)),
        migrations.AddField(model_name="execution", name="behind_approval", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="execution", name="obeys_concurrency", field=models.BooleanField(default=True)),
        migrations.AddField(model_name="execution", name="abandoned", field=models.TextField(blank=True)),
        migrations.AddField(model_name="attachment", name="is_used_up", field=models.BooleanField(default=False)),
        migrations.RemoveField(model_name="attempt", name="files_checked"),
        migrations.RenameField(model_name="approval", old_name="is_for_block", new_name="kind"),
        migrations.AlterField(
            model_name="approval", name="kind", field=models.CharField(default="step", max_length=16)
        ),
        migrations.AddField(model_name="attempt", name="item", field=models.PositiveIntegerField(default=0)),
        migrations.RemoveConstraint(model_name="attempt", name="one_attempt_a_number"),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(fields=("execution", "item", "step", "n"), name="one_attempt_a_number"),
        ),
        migrations.AddField(
            model_name="item",
            name="run",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.attempt"
            ),
        ),
        migrations.AddField(model_name="attempt", name="json", field=models.JSONField(null=True)),
        migrations.AddField(model_name="event", name="json", field=models.JSONField(null=True)),
        migrations.AddField(model_name="execution", name="scheduled_at", field=models.DateTimeField(null=True)),
        migrations.AddField(model_name="execution", name="variables", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="execution", name="environment_secrets", field=models.JSONField(default=list)),
        *business_keys(),
        migrations.AddField(model_name="item", name="retry_at", field=models.DateTimeField(null=True)),
        migrations.RemoveIndex(
            model_name="execution",
            name="root_executions_by_time",
        ),
        migrations.AddField(
            model_name="approval",
            name="details",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="approval",
            name="labels",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="approval",
            name="token",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="workspaces.token"
            ),
        ),
        migrations.AddField(
            model_name="execution",
            name="is_ask",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("depth", 0), ("is_ask", False)),
                fields=["workspace", "created_at"],
                name="root_executions_by_time",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("is_ask", True)),
                fields=["workspace", "started_by", "finished_at"],
                name="asks_by_account",
            ),
        ),
        migrations.CreateModel(
            name="RequestText",
            fields=[
                (
                    "approval",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search_text",
                        serialize=False,
                        to="executions.approval",
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="delivery",
            name="contact",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workspaces.contact"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="gathers_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="kind",
            field=models.CharField(default="channel", max_length=16),
        ),
        migrations.AddField(
            model_name="delivery",
            name="topic",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="channel",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="executions.channel",
            ),
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("topic", models.CharField(max_length=32)),
                (
                    "approval",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.approval"
                    ),
                ),
                (
                    "delivery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="mentions", to="executions.delivery"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SlackPost",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("conversation", models.CharField(max_length=64)),
                ("ts", models.CharField(max_length=32)),
                (
                    "approval",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slack_posts",
                        to="executions.approval",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="delivery",
            name="slack_post",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.slackpost"
            ),
        ),
        migrations.CreateModel(
            name="SearchValue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=8)),
                ("name", models.TextField()),
                ("value", models.TextField()),
                ("created_at", models.DateTimeField()),
                ("follows_state", models.BooleanField(default=False)),
                (
                    "execution",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="search_values",
                        to="executions.execution",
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
            options={
                "indexes": [
                    models.Index(
                        fields=["workspace", "kind", "name", "value", "created_at", "execution"],
                        name="executions_by_value",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("execution", "kind", "name"), name="one_search_value_a_name")
                ],
            },
        ),
        migrations.AddField(
            model_name="approval",
            name="added",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="approval",
            name="computed",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="approval",
            name="due_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="approval",
            name="escalations",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="approval",
            name="excluded",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="approval",
            name="required",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="approval",
            name="within",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="vote",
            name="on_behalf_of",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="approvals_to_escalate"
            ),
        ),
        migrations.AddField(
            model_name="attempt",
            name="label",
            field=models.CharField(blank=True, max_length=63),
        ),
        migrations.AddField(
            model_name="attempt",
            name="runner",
            field=models.CharField(blank=True, max_length=63),
        ),
        migrations.AddField(
            model_name="attempt",
            name="runner_token",
            field=models.CharField(max_length=32, null=True),
        ),
        migrations.AddField(
            model_name="execution",
            name="runners",
            field=models.JSONField(default=dict),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("runner_token__isnull", False)), fields=["runner_token"], name="attempts_on_runners"
            ),
        ),
        migrations.AddField(
            model_name="execution",
            name="paused_by",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.CreateModel(
            name="BulkAction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token_id", models.BigIntegerField(null=True)),
                ("kind", models.CharField(max_length=16)),
                ("terms", models.JSONField()),
                ("trigger_id", models.BigIntegerField(null=True)),
                ("at_once", models.PositiveSmallIntegerField(default=1)),
                ("state", models.CharField(default="proposed", max_length=16)),
                ("reason", models.TextField(blank=True)),
                ("total", models.PositiveIntegerField()),
                ("done", models.PositiveIntegerField(default=0)),
                ("refused", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bulk_actions",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BulkTarget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("execution_id", models.BigIntegerField(null=True)),
                ("execution", models.CharField(blank=True, max_length=70)),
                ("scheduled_at", models.DateTimeField(null=True)),
                ("outcome", models.CharField(default="pending", max_length=16)),
                ("reason", models.TextField(blank=True)),
                ("started", models.CharField(blank=True, max_length=70)),
                (
                    "action",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="targets",
                        to="executions.bulkaction",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["action", "outcome", "id"], name="targets_by_outcome")],
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_failing", models.BooleanField(default=False)),
                ("quiet_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="BudgetWarning",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="MonthlyBudget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tokens", models.PositiveBigIntegerField(null=True)),
                ("usd", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="MonthlySpend",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("month", models.DateField()),
                ("requests", models.PositiveBigIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("nanodollars", models.PositiveBigIntegerField(default=0)),
                ("estimated_requests", models.PositiveBigIntegerField(default=0)),
                ("unpriced_requests", models.PositiveBigIntegerField(default=0)),
                ("announced", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="StaleMark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seconds", models.PositiveIntegerField()),
                ("start", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seconds", models.PositiveIntegerField()),
                ("start", models.BigIntegerField()),
                ("roots", models.TextField()),
                ("flows", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="SummaryProgress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("marked_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="channel",
            name="flow_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="channel",
            name="labels",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="delivery",
            name="flow",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="flows.definition"
            ),
        ),
        migrations.AddField(
            model_name="execution",
            name="traceparent",
            field=models.CharField(blank=True, max_length=55),
        ),
        migrations.AddField(
            model_name="mention",
            name="body",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="mention",
            name="title",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="receipt",
            name="reserved_nanodollars",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="receipt",
            name="reserved_tokens",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="mention",
            name="approval",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.approval"
            ),
        ),
        migrations.AddIndex(
            model_name="receipt",
            index=models.Index(
                condition=models.Q(("reserved_tokens__gt", 0)), fields=["attempt"], name="receipts_reserving"
            ),
        ),
        migrations.AddField(
            model_name="alert",
            name="channel",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.channel"
            ),
        ),
        migrations.AddField(
            model_name="alert",
            name="flow",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="flows.definition"
            ),
        ),
        migrations.AddField(
            model_name="budgetwarning",
            name="execution",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="executions.execution"
            ),
        ),
        migrations.AddField(
            model_name="monthlybudget",
            name="workspace",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workspaces.workspace"
            ),
        ),
        migrations.AddField(
            model_name="monthlyspend",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workspaces.workspace"
            ),
        ),
        migrations.AddField(
            model_name="stalemark",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workspaces.workspace"
            ),
        ),
        migrations.AddField(
            model_name="summary",
            name="workspace",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workspaces.workspace"
            ),
        ),
        migrations.AddField(
            model_name="summaryprogress",
            name="workspace",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="workspaces.workspace"
            ),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(fields=("flow", "channel"), name="one_alert_a_flow"),
        ),
        migrations.AddConstraint(
            model_name="monthlyspend",
            constraint=models.UniqueConstraint(fields=("workspace", "month"), name="one_spend_a_month"),
        ),
        migrations.AddConstraint(
            model_name="stalemark",
            constraint=models.UniqueConstraint(fields=("workspace", "seconds", "start"), name="one_mark_a_stretch"),
        ),
        migrations.AddConstraint(
            model_name="summary",
            constraint=models.UniqueConstraint(fields=("workspace", "seconds", "start"), name="one_summary_a_stretch"),
        ),
        migrations.AddIndex(
            model_name="inboxentry",
            index=models.Index(fields=["workspace", "expires_at", "approval", "approver"], name="inbox_in_order"),
        ),
        migrations.AddField(
            model_name="item",
            name="copy",
            field=models.PositiveIntegerField(default=0),
        ),
        # Keep these last: PostgreSQL alters no table whose rows the same transaction has changed.
        migrations.RunPython(describe_children, migrations.RunPython.noop),
        migrations.RunPython(mark_changed_data, migrations.RunPython.noop),
        migrations.RunPython(describe_drives, migrations.RunPython.noop),
        migrations.RunPython(name_request_kinds),
        migrations.RunPython(add_up_months, migrations.RunPython.noop),
        migrations.RunPython(index_for_search, migrations.RunPython.noop),
    ]
