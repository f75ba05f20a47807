"""Filling an empty database from an unpacked backup."""

import json
import secrets
from collections import defaultdict
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from console.operations.backup import layout, rows
from console.operations.backup.layout import BackupError
from console.operations.data_folder import create_tables
from executions.models import Attempt
from flows.base.write import write
from flows.workspaces import audit

_NONSENSE = (ValueError, TypeError, LookupError, OverflowError, RecursionError, ValidationError)


def load(unpacked: Path) -> datetime:
    """Returns when the backup was made. If this raises, PostgreSQL is as it was; SQLite's file is to be deleted."""
    try:
        with transaction.atomic() if connection.vendor == "postgresql" else nullcontext():
            return _load(unpacked)
    except (*_NONSENSE, DataError, IntegrityError) as error:
        cause = str(error).partition("\n")[0][:300].removesuffix(".")
        raise BackupError(f"its rows are not sound ({cause})") from error
    finally:
        connection.close()


def _load(unpacked: Path) -> datetime:
    manifest, last_ids = (json.loads((unpacked / name).read_bytes()) for name in (layout.MANIFEST, layout.LAST_IDS))
    made_at = datetime.fromisoformat(manifest["made_at"])
    executor = MigrationExecutor(connection)
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if set(migrations) - executor.loader.graph.nodes.keys():
        raise BackupError("it was made by a newer Sayso. Upgrade this one")
    if set(migrations) == executor.loader.graph.nodes.keys():
        create_tables()
    else:
        # Migrations are numbered, so this keeps the latest of each app.
        executor.migrate(list(dict(sorted(migrations)).items()))
    apps = executor.loader.project_state(migrations).apps
    with (unpacked / layout.ROWS).open("rb") as lines:
        rows.load(apps, lines)
    rows.continue_ids(apps, last_ids)
    migrated = MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())
    # To alter a table, SQLite makes it anew, and forgets its last id.
    rows.continue_ids(migrated.apps, defaultdict(int, last_ids))
    with write():
        # Recovery ends programs by their lease's token. Those of the original may still be running, on this machine.
        Attempt.objects.filter(lease_until__isnull=False).update(lease_token=secrets.token_hex(16))
        audit.record(None, None, "server.restore", made_at.isoformat(timespec="seconds"))
    return made_at
