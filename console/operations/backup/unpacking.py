"""Unpacking a backup, which may be damaged or made by anyone. It is read once, so it can come through a pipe."""

import gzip
import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from console.operations.backup import layout
from console.operations.backup.layout import BackupError
from executions.content.members import CHUNK_BYTES
from flows.language.wording import quoted

_DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, ValueError, RecursionError)
_OWN_FILES = (layout.MANIFEST, layout.ROWS, layout.KEY, layout.LAST_IDS)


def unpack(source: IO[bytes], target: Path) -> None:
    """Unpack into an empty folder, which the caller deletes if this raises."""
    try:
        with _Bounded(fileobj=source, mode="rb") as stream, tarfile.TarFile(fileobj=stream) as archive:
            _Unpacker(archive, target).unpack()
            # The checksum is compared once the last byte has been read.
            while stream.read(CHUNK_BYTES):
                pass
    except EOFError:
        raise BackupError("it is cut short") from None
    except _DAMAGE as error:
        raise BackupError(f"it is damaged, or is not a backup of Sayso ({error})") from None
    for name in (*_OWN_FILES, layout.FILES):
        if not (target / name).exists():
            raise BackupError(f"it lacks {name}")


class _Bounded(gzip.GzipFile):
    """Limits each read, since tarfile reads a header into memory whole, however long it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= CHUNK_BYTES:
            raise BackupError("it has a header that is too long")
        return super().read(size)


class _Unpacker:
    def __init__(self, archive: tarfile.TarFile, target: Path) -> None:
        self._archive, self._target = archive, target
        # Entries are written only directly into these folders, and replace nothing. So no link is written through.
        self._folders: dict[str, tarfile.TarInfo] = {}

    def unpack(self) -> None:
        entries = self._entries()
        self._check_manifest(next(entries, None))
        for entry in entries:
            if problem := self._problem_with(entry):
                raise BackupError(f"{quoted(entry.name)} {problem}")
            try:
                self._write(entry)
            except FileExistsError:
                raise BackupError(f"{quoted(entry.name)} is there twice") from None
        # Deepest first, and only now, since a folder may be read-only.
        for entry in reversed(self._folders.values()):
            self._set_attributes(entry)

    def _entries(self) -> Iterator[tarfile.TarInfo]:
        while entry := self._archive.next():
            self._archive.members.clear()  # type: ignore[attr-defined]
            yield entry

    def _check_manifest(self, entry: tarfile.TarInfo | None) -> None:
        if not (entry and entry.name == layout.MANIFEST and entry.isreg() and entry.size <= CHUNK_BYTES):
            raise BackupError("it was not made by `sayso admin backup`")
        self._write(entry)
        manifest = json.loads((self._target / layout.MANIFEST).read_bytes())
        if not isinstance(manifest, dict) or manifest.get("format") != layout.FORMAT:
            raise BackupError("it is in a format that this Sayso does not know")

    def _problem_with(self, entry: tarfile.TarInfo) -> str | None:
        if not (entry.isreg() or entry.isdir() or entry.issym() or entry.islnk()) or entry.issparse():
            return "is neither a regular file, a folder nor a link"
        is_own = (entry.name in _OWN_FILES and entry.isreg()) or (entry.name == layout.FILES and entry.isdir())
        if not (is_own or self._is_inside(entry.name)):
            return "does not lie in a folder of the backup"
        if entry.issym() and not layout.may_be_link(entry.name):
            return "is a link, in a place where no step could have made one"
        if entry.islnk() and not self._may_share(entry.linkname, entry.name):
            return "is a hard link to something other than a file of its workspace"
        if entry.size > shutil.disk_usage(self._target).free:
            return "is larger than the room that is left on the disk"
        return None

    def _is_inside(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        is_short = len(os.fsencode(path)) <= layout.MOST_PATH_BYTES
        return is_short and folder in self._folders and name not in ("", ".", "..")

    def _may_share(self, first: str, second: str) -> bool:
        is_near = self._is_inside(first) and layout.workspace_of(first) == layout.workspace_of(second)
        return is_near and not (self._target / first).is_symlink() and (self._target / first).is_file()

    def _write(self, entry: tarfile.TarInfo) -> None:
        path = self._target / entry.name
        if entry.isdir():
            path.mkdir(0o700)
            self._folders[entry.name] = entry
        elif entry.issym():
            path.symlink_to(entry.linkname)
        elif entry.islnk():
            path.hardlink_to(self._target / entry.linkname)
        else:
            with path.open("xb") as file:
                shutil.copyfileobj(cast(IO[bytes], self._archive.extractfile(entry)), file, CHUNK_BYTES)
            self._set_attributes(entry)

    def _set_attributes(self, entry: tarfile.TarInfo) -> None:
        path = self._target / entry.name
        # A step can date a file in any year.
        with suppress(OverflowError):
            os.utime(path, (entry.mtime, entry.mtime))
        private = 0o700 if entry.isdir() else 0o600
        path.chmod(entry.mode & 0o777 if "/" in entry.name else private)
