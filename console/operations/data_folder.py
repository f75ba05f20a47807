"""What a data folder holds, and the checks that it is whole and belongs to this database."""

import atexit
import os
import time
from pathlib import Path

from console import environment
from flows.base.errors import CommandError

DATABASE = "sayso.sqlite3"
# Marks a folder whose database is PostgreSQL. Its files are named by row ids, which mean nothing to another database.
# It holds the moment at which its own database was first set up.
CLUSTER_MARK = "cluster"
# Where a backup is unpacked. It is there until the restore has finished.
RESTORING = "restoring"


def holds_data(folder: Path) -> bool:
    return (folder / DATABASE).exists() or (folder / CLUSTER_MARK).exists()


def check_can_be_opened(folder: Path) -> None:
    """Check the folder for a command that only reads it, and so neither sets it up nor migrates it."""
    check_is_whole(folder)
    check_kind(folder, environment.cluster())
    if holds_data(folder):
        check_key_is_kept(folder)


def check_belongs_to_database(folder: Path) -> None:
    """Call after Django is set up. Another cluster's folder has another key, and other drives under the same ids."""
    mark = folder / CLUSTER_MARK
    if mark.exists() and (noted := mark.read_text()) and _database_birth() not in (noted, ""):
        raise CommandError(f"{folder} is another cluster's data folder. See SAYSO_DATA_DIR and SAYSO_DATABASE_URL.")


def tie_to_database(folder: Path) -> None:
    if not (mark := folder / CLUSTER_MARK).read_text():
        mark.write_text(_database_birth())


def set_up_django(**overrides: object) -> None:
    """Start Django with `console.settings`. The overrides are settings that no variable can give."""
    import django
    from django.conf import LazySettings, settings
    from django.db import connections

    # A step reads thirty settings. Django's own method is Python code, which only hides a proxy's special methods.
    LazySettings.__getattribute__ = object.__getattribute__  # type: ignore[method-assign]
    os.environ["DJANGO_SETTINGS_MODULE"] = "console.settings"
    if overrides:
        from console import settings as usual

        settings.configure(**{name: value for name, value in vars(usual).items() if name.isupper()} | overrides)
        # Django does this only for settings that it loads from a module itself.
        os.environ["TZ"] = settings.TIME_ZONE
        time.tzset()
    django.setup()
    # The last to close an SQLite database folds its side files back in.
    atexit.register(connections.close_all)


def create_tables() -> None:
    """Fill an empty database straight from the models. Replaying the migrations would take seconds."""
    from django.apps import apps
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
        for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes()):
            executor.record_migration(migration)


def _database_birth() -> str:
    """When the database was first set up, or empty. A dump or a replica of it gives the same answer."""
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    recorder = MigrationRecorder(connection)
    first = recorder.migration_qs.order_by("pk").first() if recorder.has_table() else None
    return first.applied.isoformat() if first else ""


def check_is_whole(folder: Path) -> None:
    if (folder / RESTORING).exists():
        raise CommandError(f"A restore into {folder} has not finished. If it was killed, start it afresh.")


def check_kind(folder: Path, cluster: environment.Cluster | None) -> None:
    is_clusters = (folder / CLUSTER_MARK).exists()
    if is_clusters and not cluster:
        raise CommandError(f"The data folder {folder} is a cluster's. Set SAYSO_DATABASE_URL and SAYSO_REDIS_URL.")
    if cluster and not is_clusters and (folder / DATABASE).exists():
        raise CommandError(
            f"The data folder {folder} belongs to a single server, on SQLite. Give the cluster its own. "
            "To move the data there, use `sayso admin backup` without the cluster's settings, then `restore` with them."
        )


def check_key_is_kept(folder: Path) -> None:
    key = folder / "secret-key"
    if not key.exists():
        raise CommandError(
            f"{key} is missing, and the stored secrets cannot be read without it. Put it back from a backup. "
            "Or make it an empty file: that gives a new key, signs everyone out, and every secret must be set again."
        )
