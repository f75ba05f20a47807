import json
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.migrations.state import StateApps


def note_past_secrets(apps: StateApps, _editor: object) -> None:
    """0.1.0 kept no earlier value. The audit log says when each was replaced or deleted, and how it was protected."""
    past = apps.get_model("workspaces", "PastSecret")
    workspaces = dict(apps.get_model("workspaces", "Workspace").objects.values_list("name", "pk"))
    entries = apps.get_model("workspaces", "AuditEntry").objects.filter(action__startswith="secret.")
    protections: dict[tuple[int, str], dict[str, object]] = {}
    for entry in entries.order_by("number"):
        key = workspaces[entry.workspace], entry.subject
        if key in protections and entry.action != "secret.protect":
            past.objects.create(workspace_id=key[0], name=key[1], retired_at=entry.at, **protections[key])
        if entry.action == "secret.delete":
            protections.pop(key, None)
        else:
            protections[key] = protections.get(key, {}) | json.loads(entry.detail)


def note_removals(apps: StateApps, _editor: object) -> None:
    members = apps.get_model("workspaces", "Member").objects
    for entry in apps.get_model("workspaces", "AuditEntry").objects.filter(action="member.remove").order_by("number"):
        members.filter(workspace__name=entry.workspace, user__username=entry.subject).update(removed_at=entry.at)


def note_token_creators(apps: StateApps, _editor: object) -> None:
    """A token's audit entry is the first for its account since the token was made."""
    users = dict(apps.get_model("workspaces", "User").objects.values_list("username", "pk"))
    entries = apps.get_model("workspaces", "AuditEntry").objects.filter(action="token.create").order_by("number")
    tokens = apps.get_model("workspaces", "Token").objects
    for subject, actor, at in reversed(entries.values_list("subject", "actor", "at")):
        tokens.filter(user=users[subject], created_at__lte=at).update(created_by=users.get(actor))


def setting_fields(related_name: str) -> list[tuple[str, Any]]:
    """The columns that variables and environments share."""
    return [
        ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
        ("workspace", models.ForeignKey("workspaces.workspace", models.CASCADE, related_name, db_index=False)),
        ("updated_by", models.ForeignKey("workspaces.user", models.PROTECT, "+", db_index=False)),
        ("updated_at", models.DateTimeField()),
    ]


def begin_chains(apps: StateApps, _editor: object) -> None:
    """The one chain so far ends here. Its head is made anew, since its id did not come from the table's sequence."""
    heads = apps.get_model("workspaces", "AuditHead").objects
    shared = list(heads.values("number", "digest"))
    heads.all().delete()
    for head in shared:
        heads.create(**head)
    for name in apps.get_model("workspaces", "Workspace").objects.values_list("name", flat=True):
        heads.create(chain=name)


class Migration(migrations.Migration):
    dependencies = [("workspaces", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="PastSecret",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=128)),
                ("encrypted", models.TextField(blank=True)),
                ("requires_approval_by", models.CharField(max_length=16, null=True)),
                ("flows", models.JSONField(null=True)),
                ("retired_at", models.DateTimeField()),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="past_secrets",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(model_name="member", name="removed_at", field=models.DateTimeField(null=True)),
        migrations.AddField(
            model_name="token",
            name="created_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="workspaces.user",
            ),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["workspace", "actor", "number"], name="audit_of_an_actor"),
        ),
        migrations.AlterField(model_name="secret", name="name", field=models.CharField(max_length=128)),
        migrations.CreateModel(
            name="Variable",
            fields=[
                *setting_fields("variables"),
                ("name", models.CharField(max_length=64)),
                ("value", models.TextField(blank=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("workspace", "name"), name="one_variable_a_name")]
            },
        ),
        migrations.CreateModel(
            name="Environment",
            fields=[
                *setting_fields("environments"),
                ("name", models.CharField(max_length=63)),
                ("variables", models.JSONField(default=dict)),
                ("requires_approval_by", models.CharField(max_length=16, null=True)),
                ("flows", models.JSONField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("workspace", "name"), name="one_environment_a_name")]
            },
        ),
        migrations.AddField(
            model_name="token",
            name="approvers",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="token",
            name="scope",
            field=models.CharField(default="all", max_length=16),
        ),
        migrations.CreateModel(
            name="ContactCode",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("medium", models.CharField(max_length=16)),
                ("email", models.CharField(blank=True, max_length=254)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contact_codes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("medium", models.CharField(max_length=16)),
                ("slack_id", models.CharField(max_length=64, null=True, unique=True)),
                ("topics", models.JSONField()),
                ("last_sent_at", models.DateTimeField(null=True)),
                ("last_error", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contacts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "medium"), name="one_contact_a_medium")],
            },
        ),
        migrations.CreateModel(
            name="Group",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                ("sso_group", models.CharField(default="", max_length=255)),
            ],
        ),
        migrations.CreateModel(
            name="GroupMember",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.AddField(
            model_name="member",
            name="away_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="member",
            name="delegate",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="workspaces.member"
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="email",
            field=models.CharField(default="", max_length=254),
        ),
        migrations.AlterField(
            model_name="environment",
            name="requires_approval_by",
            field=models.CharField(max_length=80, null=True),
        ),
        migrations.AlterField(
            model_name="pastsecret",
            name="requires_approval_by",
            field=models.CharField(max_length=80, null=True),
        ),
        migrations.AlterField(
            model_name="secret",
            name="requires_approval_by",
            field=models.CharField(max_length=80, null=True),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                condition=models.Q(("email", ""), _negated=True), fields=("email",), name="one_email_each"
            ),
        ),
        migrations.AddField(
            model_name="group",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="groups",
                to="workspaces.workspace",
            ),
        ),
        migrations.AddField(
            model_name="groupmember",
            name="group",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="places",
                to="workspaces.group",
            ),
        ),
        migrations.AddField(
            model_name="groupmember",
            name="member",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="places", to="workspaces.member"
            ),
        ),
        migrations.AddConstraint(
            model_name="group",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_group_a_name"),
        ),
        migrations.AddConstraint(
            model_name="groupmember",
            constraint=models.UniqueConstraint(fields=("group", "member"), name="once_in_a_group"),
        ),
        migrations.AddField(
            model_name="environment",
            name="runner",
            field=models.CharField(max_length=63, null=True),
        ),
        migrations.CreateModel(
            name="Runner",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                ("labels", models.JSONField()),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("requires_approval_by", models.CharField(max_length=80, null=True)),
                ("flows", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("seen_at", models.DateTimeField(null=True)),
                ("online_until", models.DateTimeField(null=True)),
                ("departed_process", models.CharField(blank=True, max_length=32)),
                ("version", models.CharField(blank=True, max_length=40)),
                ("slots", models.PositiveIntegerField(default=0)),
                ("secrets", models.JSONField(default=list)),
                (
                    "created_by",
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
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runners",
                        to="workspaces.workspace",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("workspace", "name"), name="one_runner_a_name")],
            },
        ),
        migrations.CreateModel(
            name="VerifiedEmail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("email", models.CharField(db_index=True, max_length=254)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verified_emails",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="auditentry",
            name="previous",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="audithead",
            name="chain",
            field=models.CharField(default="*", max_length=63, unique=True),
        ),
        migrations.RunPython(note_past_secrets, migrations.RunPython.noop),
        migrations.RunPython(note_removals, migrations.RunPython.noop),
        migrations.RunPython(note_token_creators, migrations.RunPython.noop),
        migrations.RunPython(begin_chains),
    ]
