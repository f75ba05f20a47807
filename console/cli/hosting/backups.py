"""`sayso admin backup` and `restore`."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Annotated

import typer

from console import environment
from console.cli.terminal import say
from console.operations.data_folder import (
    CLUSTER_MARK,
    DATABASE,
    RESTORING,
    check_belongs_to_database,
    check_can_be_opened,
    holds_data,
    set_up_django,
    tie_to_database,
)
from flows.base.errors import CommandError

_PIPE = Path("-")


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, such as sayso.tar.gz, or - for stdout.")],
) -> None:
    """Save the database, the key and all files, also while a server runs."""
    folder = environment.data_dir()
    with _failing_as(f"Cannot back {folder} up"):
        check_can_be_opened(folder)
        if not holds_data(folder):
            raise CommandError(f"There is no Sayso data in {folder}. Set SAYSO_DATA_DIR to the server's data folder.")
        set_up_django()
        check_belongs_to_database(folder)
        from console.operations.backup.packing import pack

        with _new_file(file, folder) as output:
            pack(output, partial(say, colour="yellow"))
    say(f"Backed up {folder}. The backup holds the key to every secret, so keep it private.")


def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="What `backup` made, or - for stdin.")]) -> None:
    """Fill an empty data folder, and a cluster's empty database, from a backup."""
    from console.operations.backup import layout
    from console.operations.backup.unpacking import unpack

    folder, cluster = environment.data_dir(), environment.cluster()
    with _failing_as(f"Cannot restore {'the backup' if file == _PIPE else file}"), ExitStack() as stack:
        source = _not_a_terminal(sys.stdin.buffer) if file == _PIPE else stack.enter_context(file.open("rb"))
        if cluster:
            from console.operations.cluster_services import setting_up

            if stack.enter_context(setting_up(cluster)):
                raise CommandError("The database at SAYSO_DATABASE_URL already holds data. Restore into an empty one.")
        unpacked = stack.enter_context(_filling(folder))
        unpack(source, unpacked)
        for name in (layout.KEY, layout.FILES):
            (unpacked / name).rename(folder / name)
        (folder / (CLUSTER_MARK if cluster else DATABASE)).touch(0o600)
        set_up_django()
        from console.operations.backup.loading import load

        made_at = load(unpacked)
        if cluster:
            tie_to_database(folder)
    say(f"Restored the backup of {made_at:%Y-%m-%d %H:%M:%S} UTC into {folder}.")


@contextmanager
def _failing_as(failure: str) -> Iterator[None]:
    import signal

    from django.db import DatabaseError

    from console.operations.backup.layout import BackupError

    # So that what is half done is cleared away, as after Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise CommandError(f"{failure}: {error.strerror}{where}.") from error
    except (BackupError, DatabaseError) as error:
        raise CommandError(f"{failure}: {error}.") from error


@contextmanager
def _new_file(file: Path, data_folder: Path) -> Iterator[IO[bytes]]:
    """Open a file that gets its name only once it is whole and on the disk."""
    import tempfile

    if file == _PIPE:
        # The shell made the file by its umask, which usually lets everyone read. Another account's cannot be changed.
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            with suppress(OSError):
                os.fchmod(sys.stdout.fileno(), 0o600)
        yield _not_a_terminal(sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    if os.path.lexists(file):
        raise CommandError(f"{file} already exists. Name a new file, such as sayso-$(date +%F).tar.gz.")
    if file.resolve().is_relative_to(data_folder):
        raise CommandError(f"{file} is inside the data folder, and would be lost with it. Name a file elsewhere.")
    descriptor, draft = tempfile.mkstemp(".part", f"{file.name}.", file.parent)
    try:
        with os.fdopen(descriptor, "wb") as output:
            yield output
            output.flush()
            os.fsync(descriptor)
        Path(draft).rename(file)
    finally:
        Path(draft).unlink(missing_ok=True)


def _not_a_terminal(stream: IO[bytes]) -> IO[bytes]:
    if stream.isatty():
        raise CommandError("A backup cannot pass through a terminal. Name a file, or redirect it (`-T` in Compose).")
    return stream


@contextmanager
def _filling(folder: Path) -> Iterator[Path]:
    """Yields a place to unpack in, which also keeps servers out. A failure leaves the data folder as it was."""
    from executions.content.folders import remove_tree

    def content() -> list[Path]:
        return [each for each in folder.iterdir() if each.name != "lost+found"]

    if (folder / RESTORING).exists():
        raise CommandError(f"Another restore into {folder} is under way. If it was killed, empty the folder first.")
    if folder.exists() and content():
        raise CommandError(f"{folder} already holds data. Move that away, or set SAYSO_DATA_DIR to a new folder.")
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(0o700, parents=True, exist_ok=True)
    (folder / RESTORING).mkdir(0o700)
    try:
        yield folder / RESTORING
    except BaseException:
        for each in content():
            remove_tree(each)
        for each in new_folders:
            each.rmdir()
        raise
    os.sync()
    remove_tree(folder / RESTORING)
