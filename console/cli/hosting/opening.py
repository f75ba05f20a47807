"""Opening the data folder, and setting it up if it is new, for the commands that work on it directly."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from console import environment
from console.cli.imports import leaving_out
from console.cli.terminal import say
from console.operations.data_folder import (
    CLUSTER_MARK,
    DATABASE,
    check_belongs_to_database,
    check_is_whole,
    check_key_is_kept,
    check_kind,
    set_up_django,
    tie_to_database,
)
from flows.base.disk import NO_ROOM, disk_at, make_room
from flows.base.errors import CommandError


def open_data_folder(*, runs_steps: bool, **overrides: object) -> None:
    """Set Django up on a migrated database. Outside a cluster, only one process at a time may run steps on a folder."""
    from django.db import DatabaseError

    folder, cluster = environment.data_dir(), environment.cluster()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        check_is_whole(folder)
        check_kind(folder, cluster)
        make_room(folder, at_any_cost=True)
        with explaining_a_full_disk():
            if cluster:
                _open_in_cluster(folder, cluster)
            else:
                _open_embedded(folder, runs_steps, **overrides)
    except OSError as error:
        raise CommandError(f"Cannot use {folder} as the data folder: {error.strerror}. See SAYSO_DATA_DIR.") from error
    except DatabaseError as error:
        where = "at SAYSO_DATABASE_URL" if cluster else f"in {folder}"
        raise CommandError(f"Cannot open the database {where}: {error}.") from error


@contextmanager
def explaining_a_full_disk() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except (OSError, DatabaseError) as error:
        folder = environment.data_dir()
        # SQLite reports some writes that found no room as I/O errors.
        if not disk_at(folder).is_full or (isinstance(error, OSError) and error.errno not in NO_ROOM):
            raise
        raise CommandError(
            f"The disk of {folder} is full. Enlarge it, or delete files that steps left in "
            f"{folder}/workspaces/*/executions/*/flow or {folder}/workspaces/*/drives. Do not touch the database."
        ) from error


def _open_embedded(folder: Path, runs_steps: bool, **overrides: object) -> None:
    if runs_steps:
        take_over(folder, "server", "Stop it, or set SAYSO_DATA_DIR to another folder.")
    elif not (folder / DATABASE).exists():
        say(f"There is no Sayso data in {folder} yet, so it is being set up. See SAYSO_DATA_DIR.", "yellow")
    with (folder / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (folder / DATABASE).exists():
            check_key_is_kept(folder)
        # The folder may have been made by someone else, open to all. SQLite's side files take the database's mode.
        _ensure_key(folder)
        (folder / DATABASE).touch(0o600)
        _set_up(folder, **overrides)


def _open_in_cluster(folder: Path, cluster: environment.Cluster) -> None:
    from console.operations.cluster_services import setting_up

    with setting_up(cluster) as is_in_use:
        if not (folder / CLUSTER_MARK).exists():
            if is_in_use:
                raise CommandError(f"{folder} is not this cluster's data folder. All nodes must share SAYSO_DATA_DIR.")
        elif is_in_use:
            check_key_is_kept(folder)
        elif any(folder.glob("workspaces/*")):
            raise CommandError(f"The database is empty, but {folder} holds a cluster's files. See SAYSO_DATABASE_URL.")
        _ensure_key(folder)
        if not is_in_use:
            (folder / CLUSTER_MARK).write_text("")
        _set_up(folder)
        tie_to_database(folder)


def take_over(folder: Path, kind: str, advice: str) -> None:
    # Never closed: the system frees the lock when this process ends, however it ends.
    lock = os.open(folder / f"{kind}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        holder = os.read(lock, 20).decode()
        raise CommandError(
            f"Another Sayso {kind} (process {holder}) is using the data folder {folder}. {advice}"
        ) from None
    os.ftruncate(lock, 0)
    os.write(lock, str(os.getpid()).encode())


def _ensure_key(folder: Path) -> None:
    key = folder / "secret-key"
    key.touch(0o600)
    if not key.read_text():
        with key.open("w") as file:
            file.write(secrets.token_urlsafe(48))
            file.flush()
            os.fsync(file.fileno())


def _set_up(folder: Path, **overrides: object) -> None:
    from django.core import signals

    from console.cli.hosting.migrating import bring_up_to_date

    (folder / "workspaces").mkdir(0o700, exist_ok=True)
    # Made now, or a backup that root runs would make one that the server cannot open.
    (folder / "backup.lock").touch(0o600)
    # For one signal that Django's core has too, ninja would load all of Django's tools for tests.
    with leaving_out("django.test.signals", instead=signals):
        set_up_django(**overrides)
    check_belongs_to_database(folder)
    bring_up_to_date(folder)
