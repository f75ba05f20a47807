from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def name_starters(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    version = apps.get_model("flows", "Version").objects.filter(pk=models.OuterRef("version"))
    apps.get_model("flows", "Trigger").objects.update(starter=models.Subquery(version.values("saved_by")))
    if schema_editor.connection.vendor == "postgresql":
        # A table cannot be altered while checks of its foreign keys are pending.
        schema_editor.connection.check_constraints()


def starter(*, null: bool = False) -> Any:
    return models.ForeignKey(
        db_index=False,
        on_delete=django.db.models.deletion.PROTECT,
        related_name="+",
        to=settings.AUTH_USER_MODEL,
        null=null,
    )


class Migration(migrations.Migration):
    dependencies = [
        ("flows", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PackageLock",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("wanted", models.CharField(max_length=71)),
                ("text", models.TextField()),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="flows.version",
                    ),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("version", "wanted"), name="one_lock_a_need")]},
        ),
        migrations.AddField(model_name="trigger", name="orphaned", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="trigger", name="removed", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="trigger", name="starter", field=starter(null=True)),
        migrations.AddField(
            model_name="definition",
            name="archived_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="definition",
            name="origin",
            field=models.CharField(blank=True, max_length=63),
        ),
        migrations.AddField(
            model_name="definition",
            name="origin_path",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="definition",
            name="origin_version",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="definition",
            name="paused_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="author",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="version",
            name="commit",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="VouchingRight",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=16)),
                ("name", models.CharField(max_length=63)),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vouching_rights",
                        to="workspaces.member",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("member", "kind", "name"), name="one_right_a_name")],
            },
        ),
        migrations.RunPython(name_starters, migrations.RunPython.noop),
        migrations.AlterField(model_name="trigger", name="starter", field=starter()),
    ]
