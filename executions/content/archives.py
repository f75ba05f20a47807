"""Reading an archive that someone sent. All its headers are checked before any of it is unpacked."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from executions.content.members import TOP, ContentError, MemberKind, TreeMember, check_members
from executions.content.store import members_of, plain_path

if TYPE_CHECKING:
    import tarfile

MAX_UPLOAD_BYTES = 2 * 1024**3
_MOST_GROWTH = 200
# Below this unpacked size, an archive may have any compression ratio.
_HARMLESS_BYTES = 64 * 1024**2
_MOST_HEADER_BYTES = 32 * 1024**2
# The header bytes of an ordinary tar entry. The limit on entries allows only so many.
_SMALL_HEADER_BYTES = 1024
_ENCRYPTED = 0x1
_DAMAGE = (BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RuntimeError)


class OversizeError(ContentError):
    pass


@contextmanager
def opened_archive(file: IO[bytes]) -> Iterator[list[TreeMember]]:
    """Open a zip, a tar or a gzipped tar. Damage that shows only while it is read also raises ContentError."""
    # Imported here, since many servers are sent no archive.
    from tarfile import TarError

    room = min(max(file.seek(0, os.SEEK_END) * _MOST_GROWTH, _HARMLESS_BYTES), MAX_UPLOAD_BYTES)
    file.seek(0)
    try:
        with ExitStack() as stack:
            limited = _HeaderLimit(_without_gzip(file, stack))
            members = check_members(_within(room, _members_in(limited, stack)))
            if any(member.path == TOP and member.kind == "file" for member in members):
                raise ContentError("The archive holds a file with no name.")
            limited.is_reading_headers = False
            yield members
    except (TarError, *_DAMAGE) as error:
        raise ContentError(f"This is not a whole zip, tar or gzipped tar archive: {error}.") from error


def _without_gzip(file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    if not _starts_with(file, b"\x1f\x8b"):
        return file
    return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb")))


def _members_in(limited: "_HeaderLimit", stack: ExitStack) -> Iterator[TreeMember]:
    if not isinstance(limited.file, gzip.GzipFile) and _starts_with(limited.file, b"PK\x03\x04", b"PK\x05\x06"):
        return _zip_members(stack.enter_context(ZipFile(limited)))
    from tarfile import TarFile

    return _tar_members(stack.enter_context(TarFile(fileobj=limited)))


def _starts_with(file: IO[bytes], *signatures: bytes) -> bool:
    start = file.read(4)
    file.seek(0)
    return start.startswith(signatures)


def _zip_members(archive: ZipFile) -> Iterator[TreeMember]:
    for entry in archive.infolist():
        # Python unpacks the other methods with no bound on memory.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or entry.flag_bits & _ENCRYPTED:
            raise ContentError("The zip is encrypted, or compressed with something other than deflate.")
        if entry.header_offset < 0:
            raise BadZipFile("an entry lies before its start")
    return members_of(archive)


def _tar_members(archive: "tarfile.TarFile") -> Iterator[TreeMember]:
    for entry in archive:
        opener = partial(_open_in, archive, entry) if entry.isreg() else io.BytesIO
        yield TreeMember(plain_path(entry.name), _kind_of(entry), entry.size, bool(entry.mode & 0o100), opener)


def _open_in(archive: "tarfile.TarFile", entry: "tarfile.TarInfo") -> IO[bytes]:
    return cast(IO[bytes], archive.extractfile(entry))


def _kind_of(entry: "tarfile.TarInfo") -> MemberKind:
    if entry.issym() or entry.islnk():
        return "link"
    return "file" if entry.isreg() else "folder" if entry.isdir() else "other"


def _within(room: int, members: Iterable[TreeMember]) -> Iterator[TreeMember]:
    """Stop at the first header that goes over the size limit, before a tar is read past it."""
    for member in members:
        if (room := room - abs(member.size)) < 0:
            raise OversizeError(
                f"The archive unpacks to more than 2 GiB, or to more than {_MOST_GROWTH} times its size."
            )
        yield member


class _HeaderLimit(io.BufferedIOBase):
    """Limits what is read as headers: zipfile and tarfile keep each in memory, however long it claims to be."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.is_reading_headers = True
        self._room = _MOST_HEADER_BYTES

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return self.file.read(self._room)
        if self.is_reading_headers and size > _SMALL_HEADER_BYTES:
            if size > self._room:
                raise OversizeError("The archive's headers are over the limit of 32 MiB.")
            self._room -= size
        return self.file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def seekable(self) -> bool:
        return True
