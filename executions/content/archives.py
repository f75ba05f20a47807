"""Reading an archive that someone sent. All its headers are checked before any of it is unpacked."""

import gzip
import io
import os
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from executions.content.members import TOP, ContentError, Member, MemberKind, checked, lone_file
from executions.content.packs import members_of, plain_path

MAX_UPLOAD_BYTES = 2 * 1024**3
_MOST_GROWTH = 200
# Below this, an archive may grow as much as it likes.
_HARMLESS_BYTES = 64 * 1024**2
_LARGEST_HEADER_BYTES = 32 * 1024**2
_ENCRYPTED = 0x1
_DAMAGE = (BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class OversizeError(ContentError):
    pass


@contextmanager
def opened_archive(file: IO[bytes]) -> Iterator[list[Member]]:
    """A zip, a tar or a gzipped tar. Damage that shows only while it is read also raises ContentError."""
    room = min(max(file.seek(0, os.SEEK_END) * _MOST_GROWTH, _HARMLESS_BYTES), MAX_UPLOAD_BYTES)
    file.seek(0)
    try:
        with ExitStack() as stack:
            members = checked(_within(room, _members_in(file, stack)))
            if lone_file([member for member in members if member.path == TOP]):
                raise ContentError("The archive holds a file with no name.")
            yield members
    except _DAMAGE as error:
        raise ContentError(f"This is not a whole zip, tar or gzipped tar archive: {error}.") from error


def _members_in(file: IO[bytes], stack: ExitStack) -> Iterator[Member]:
    signature = file.read(4)
    file.seek(0)
    if signature in (b"PK\x03\x04", b"PK\x05\x06"):
        return _zip_members(stack.enter_context(ZipFile(_Wary(file))))
    if signature.startswith(b"\x1f\x8b"):
        file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb")))
    return _tar_members(stack.enter_context(tarfile.TarFile(fileobj=_Wary(file))))


def _zip_members(archive: ZipFile) -> Iterator[Member]:
    for entry in archive.infolist():
        # Python unpacks the other methods with no bound on memory.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or entry.flag_bits & _ENCRYPTED:
            raise ContentError("The zip is encrypted, or compressed with something other than deflate.")
        if entry.header_offset < 0:
            raise BadZipFile("an entry lies before its start")
    return members_of(archive)


def _tar_members(archive: tarfile.TarFile) -> Iterator[Member]:
    for entry in archive:
        opener = partial(_open_in, archive, entry) if entry.isreg() else io.BytesIO
        yield Member(plain_path(entry.name), _kind_of(entry), entry.size, bool(entry.mode & 0o100), opener)


def _open_in(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    return cast(IO[bytes], archive.extractfile(entry))


def _kind_of(entry: tarfile.TarInfo) -> MemberKind:
    if entry.issym() or entry.islnk():
        return "link"
    return "file" if entry.isreg() else "folder" if entry.isdir() else "other"


def _within(room: int, members: Iterable[Member]) -> Iterator[Member]:
    """Stops at the header that says too much, before a tar is read past it."""
    for member in members:
        if (room := room - abs(member.size)) < 0:
            raise OversizeError(
                f"The archive unpacks to more than 2 GiB, or to more than {_MOST_GROWTH} times its size."
            )
        yield member


class _Wary(io.BufferedIOBase):
    """Both libraries read a header into memory whole, however long it claims to be."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int | None = -1) -> bytes:
        if size and size > _LARGEST_HEADER_BYTES:
            raise OversizeError("The archive's headers are over the limit of 32 MiB.")
        return self._file.read(_LARGEST_HEADER_BYTES if size is None or size < 0 else size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def seekable(self) -> bool:
        return True
