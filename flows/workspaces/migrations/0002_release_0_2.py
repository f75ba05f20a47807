import json

import django.db.models.deletion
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


class Migration(migrations.Migration):
    dependencies = [("workspaces", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="PastSecret",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=64)),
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
        migrations.RunPython(note_past_secrets, migrations.RunPython.noop),
        migrations.RunPython(note_removals, migrations.RunPython.noop),
        migrations.RunPython(note_token_creators, migrations.RunPython.noop),
    ]
