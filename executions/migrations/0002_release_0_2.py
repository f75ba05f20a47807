from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.migrations.state import StateApps

from flows.spec.documents import Document, Kind
from flows.spec.plan import Plan
from flows.spec.yaml_format.reader import read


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


def _documents(versions: models.QuerySet[Any], kind: Kind) -> list[Document]:
    return [read(source, default_kind=kind).documents[0] for source in versions.values_list("source", flat=True)]


def _named(documents: list[Document], kind: str) -> list[str]:
    return sorted({each.name for document in documents for each in document.references if each.kind == kind})


class Migration(migrations.Migration):
    dependencies = [
        ("executions", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(model_name="execution", name="held", field=models.BooleanField(default=False)),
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
        # Keep it last: PostgreSQL alters no table whose rows the same transaction has changed.
        migrations.RunPython(describe_drives, migrations.RunPython.noop),
    ]
