"""Giving the database the tables of this release."""

import gc
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from console.cli.hosting.lifecycle import announce
from console.operations.data_folder import create_tables
from flows.base.errors import CommandError


def bring_up_to_date(folder: Path) -> None:
    executor = MigrationExecutor(connection)
    applied, graph = executor.loader.applied_migrations, executor.loader.graph
    if applied.keys() - graph.nodes.keys():
        raise CommandError(f"The data folder {folder} was last used by a newer Sayso. Upgrade this one.")
    pending = [migration for migration, _ in executor.migration_plan(graph.leaf_nodes())]
    if not applied:
        create_tables()
    elif pending:
        if connection.vendor == "sqlite":
            _copy_database(folder / f"before-{pending[0]}.sqlite3")
        executor.migrate(graph.leaf_nodes())


def forget_migrating() -> None:
    """Free the migrations' modules, and the pages that SQLite has cached for them, in a process that goes on."""
    for name in list(sys.modules):
        package, _, module = name.rpartition(".")
        if package.endswith(".migrations") and module[0].isdigit():
            del sys.modules[name]
            delattr(sys.modules[package], module)
    gc.collect()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA shrink_memory")


def _copy_database(copy: Path) -> None:
    """Copy the database, named for the migration so that one which fails at every start does not fill the disk."""
    draft = copy.with_suffix(".part")
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    try:
        with connection.wrap_database_errors, closing(sqlite3.connect(draft)) as target:
            connection.connection.backup(target)
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)
    announce(f"Migrating the database. As it was, it is kept in {copy}.", "yellow")
