"""Making a backup, while the server goes on working.

The rows are those of one moment. Files are read afterwards, and content is stored before its row, so none is missing.
"""

import errno
import gzip
import io
import json
import os
import re
import stat
import tarfile
import tempfile
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import IO

from django.apps.registry import Apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from console.operations.backup import layout, rows
from executions.content import folders
from executions.files.backup_lock import backing_up
from flows.base.fault_points import fault_point

# The folders that belong to one row.
_OWNED = re.compile(rf"{layout.FILES}/[^/]+(/(executions|incoming)/[^/]+)?")


def pack(output: IO[bytes], warn: Callable[[str], None]) -> None:
    with (
        backing_up(),
        tempfile.TemporaryFile(dir=settings.DATA_DIR) as dumped,
        # Most of the bytes are artifacts, on which a higher level only spends time.
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=output) as compressed,
        tarfile.TarFile(mode="w", fileobj=compressed) as archive,
    ):
        with rows.snapshot():
            loader = MigrationLoader(connection)
            migrations = sorted(loader.applied_migrations)
            manifest = {"format": layout.FORMAT, "made_at": timezone.now().isoformat(), "migrations": migrations}
            if set(migrations) - loader.graph.nodes.keys():
                raise layout.BackupError("its data was last used by a newer Sayso")
            if not migrations:
                raise layout.BackupError("its database is empty")
            apps = loader.project_state(migrations).apps
            rows.dump(apps, dumped)
            owners = _folders_with_rows(apps)
        _add(archive, layout.MANIFEST, io.BytesIO(json.dumps(manifest).encode()))
        _add(archive, layout.ROWS, dumped)
        _add(archive, layout.KEY, io.BytesIO(settings.SECRET_KEY.encode()))
        fault_point("backup: before files")
        _Tree(archive, Path(settings.DATA_DIR, layout.FILES).resolve(), warn).add(owners)
        _add(archive, layout.LAST_IDS, io.BytesIO(json.dumps(rows.last_ids(apps)).encode()))


def _folders_with_rows(apps: Apps) -> set[str]:
    workspaces = apps.get_model("workspaces", "Workspace").objects.values_list("pk", flat=True)
    executions = apps.get_model("executions", "Execution").objects.values_list("workspace_id", "name")
    uploads = apps.get_model("executions", "Upload").objects.values_list("workspace_id", "token")
    paths = [str(workspace) for workspace in workspaces]
    paths += (f"{workspace}/executions/{name}" for workspace, name in executions)
    paths += (f"{workspace}/incoming/{token}" for workspace, token in uploads)
    return {f"{layout.FILES}/{path}" for path in paths}


def _add(archive: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode, entry.mtime = content.seek(0, os.SEEK_END), 0o600, int(time.time())
    content.seek(0)
    archive.addfile(entry, content)


class _Tree:
    """The workspaces' files, which steps may be changing. A link is kept as a link, and never followed."""

    def __init__(self, archive: tarfile.TarFile, root: Path, warn: Callable[[str], None]) -> None:
        self._archive, self._root, self._warn = archive, root, warn
        self._first_names: dict[tuple[object, ...], str] = {}

    def add(self, owners: Collection[str]) -> None:
        waiting = [layout.FILES]
        while waiting:
            name = waiting.pop()
            if name in owners or not _OWNED.fullmatch(name):
                waiting += (f"{name}/{inside}" for inside in sorted(self._add_one(name), reverse=True))
            # tarfile would remember every entry.
            self._archive.members.clear()  # type: ignore[attr-defined]

    def _add_one(self, name: str) -> list[str]:
        """Add one entry to the backup. If it is a folder, return the names inside it."""
        if len(os.fsencode(name)) > layout.MOST_PATH_BYTES:
            self._warn(f"{name[:200]}… is left out: its path is too long.")
            return []
        path = name.partition("/")[2]
        try:
            return self._add_by_kind(name, path, folders.status_of(self._root, path))
        except FileNotFoundError as error:
            # Anything else has been deleted or replaced since it was listed.
            if isinstance(error.__cause__, PermissionError):
                self._warn(f"{name} is left out: this account may not read it.")
            return []

    def _add_by_kind(self, name: str, path: str, status: os.stat_result) -> list[str]:
        """Add a file, a folder or a link. FIFOs and sockets hold nothing, and are left out."""
        entry = tarfile.TarInfo(name)
        entry.mode, entry.mtime = status.st_mode & 0o777, int(status.st_mtime)
        if stat.S_ISDIR(status.st_mode):
            entry.type = tarfile.DIRTYPE
            self._archive.addfile(entry)
            return folders.names_in(self._root, path)
        if stat.S_ISREG(status.st_mode):
            with folders.open_file(self._root, path) as file:
                self._add_file(entry, file)
        elif stat.S_ISLNK(status.st_mode):
            self._add_link(entry, path)
        return []

    def _add_link(self, entry: tarfile.TarInfo, path: str) -> None:
        if not layout.may_be_link(entry.name):
            raise layout.BackupError(f"{entry.name} is a link, and none is followed. Mount the folder there instead")
        try:
            entry.type, entry.linkname = tarfile.SYMTYPE, folders.link_target(self._root, path)
        except OSError as error:
            # It is a link no longer.
            if error.errno != errno.EINVAL:
                raise
        else:
            self._archive.addfile(entry)

    def _add_file(self, entry: tarfile.TarInfo, file: IO[bytes]) -> None:
        status = os.fstat(file.fileno())
        # Executions share an artifact by hard links, and it may be large.
        if status.st_nlink > 1:
            same = (*layout.workspace_of(entry.name), status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
            if (first := self._first_names.setdefault(same, entry.name)) != entry.name:
                entry.type, entry.linkname = tarfile.LNKTYPE, first
                self._archive.addfile(entry)
                return
        entry.size = status.st_size
        self._archive.addfile(entry, padded := _Padded(file))
        if padded.ran_short:
            self._warn(f"{entry.name} shrank while it was read, so its copy ends in zeros.")


class _Padded:
    """Reads a file that may have shrunk, padded to the size that was written before its content."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.ran_short = False

    def read(self, size: int = -1) -> bytes:
        chunk = self._file.read(size)
        self.ran_short |= len(chunk) < size
        return chunk.ljust(size, b"\0")
