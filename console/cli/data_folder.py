"""Opening the data folder, for the commands that work on it directly."""

import fcntl
import os
import secrets
from pathlib import Path

from console import environment
from console.cli.errors import CommandError
from console.cli.terminal import say


def open_data_folder(*, runs_steps: bool) -> None:
    """Set Django up on a migrated database. Only one process at a time may run steps on a folder."""
    from django.db import DatabaseError

    # Ignored, it would leave an operator believing that their data is somewhere it is not.
    if name := next(filter(os.environ.get, ("SAYSO_DATABASE_URL", "SAYSO_REDIS_URL", "SAYSO_RETENTION_DAYS")), None):
        raise CommandError(f"This version of Sayso does not support {name}. Unset it.")
    folder = environment.data_dir()
    if not (runs_steps or (folder / "sayso.sqlite3").exists()):
        say(f"There is no Sayso data in {folder} yet, so it is being set up. See SAYSO_DATA_DIR.", "yellow")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if runs_steps:
            _take_over(folder)
        with (folder / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            _set_up(folder)
    except OSError as error:
        raise CommandError(f"Cannot use {folder} as the data folder: {error.strerror}. See SAYSO_DATA_DIR.") from error
    except environment.SettingError as error:
        raise CommandError(str(error)) from error
    except DatabaseError as error:
        raise CommandError(f"Cannot open the database in {folder}: {error}.") from error


def _take_over(folder: Path) -> None:
    # Never closed: the system frees the lock when this process ends, however it ends.
    lock = os.open(folder / "server.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        holder = os.read(lock, 20).decode()
        raise CommandError(
            f"Another Sayso server (process {holder}) is using the data folder {folder}. "
            "Stop it, or set SAYSO_DATA_DIR to another folder."
        ) from None
    os.ftruncate(lock, 0)
    os.write(lock, str(os.getpid()).encode())


def _set_up(folder: Path) -> None:
    import django

    _check_key_is_kept(folder)
    # The folder may have been made by someone else, open to all. SQLite's side files take the database's mode.
    for name in ("secret-key", "sayso.sqlite3"):
        (folder / name).touch(0o600)
    (folder / "workspaces").mkdir(0o700, exist_ok=True)
    if not (folder / "secret-key").read_text():
        with (folder / "secret-key").open("w") as file:
            file.write(secrets.token_urlsafe(48))
            file.flush()
            os.fsync(file.fileno())
    os.environ["DJANGO_SETTINGS_MODULE"] = "console.settings"
    django.setup()
    _migrate(folder)


def _check_key_is_kept(folder: Path) -> None:
    key = folder / "secret-key"
    if (folder / "sayso.sqlite3").exists() and not key.exists():
        raise CommandError(
            f"{key} is missing, and the stored secrets cannot be read without it. Put it back from a backup. "
            "Or make it an empty file: that gives a new key, signs everyone out, and every secret must be set again."
        )


def _migrate(folder: Path) -> None:
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
        raise CommandError(f"The data folder {folder} was last used by a newer Sayso. Upgrade this one.")
    targets = executor.loader.graph.leaf_nodes()
    if executor.migration_plan(targets):
        executor.migrate(targets)
