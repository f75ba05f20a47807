"""Immutable content, by digest. A file is kept as it is. A directory is stored, uploaded and downloaded as one zip."""

import hashlib
import os
import posixpath
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from shutil import copyfileobj
from typing import IO, BinaryIO, cast
from zipfile import ZipFile, ZipInfo

from executions.content.folders import sync
from executions.content.members import CHUNK_BYTES, TOP, ContentError, MemberKind, TreeMember, lone_file, member_holding
from flows.base.fault_points import fault_point
from flows.language.contract import ArtifactKind

_TYPES: dict[MemberKind, int] = {"file": stat.S_IFREG, "folder": stat.S_IFDIR, "link": stat.S_IFLNK}
# A zip made on Windows, or by a browser, states no type.
_KINDS: dict[int, MemberKind] = {0: "file", **{mode: kind for kind, mode in _TYPES.items()}}
# A zip keeps a file's Unix mode in the upper half of its attributes.
_MODE_SHIFT = 16


@dataclass(frozen=True, slots=True)
class Content:
    kind: ArtifactKind
    digest: str
    size: int
    executable: bool = False


@dataclass(frozen=True, slots=True)
class Store:
    folder: Path

    def path(self, digest: str) -> Path:
        return self.folder / digest.partition(":")[2]

    def put(self, members: list[TreeMember]) -> Content:
        """Store members that `check_members` accepted. They are streamed, and are on the disk when this returns."""
        file = lone_file(members)
        with self._draft() as draft:
            with draft.open("w+b") as copy:
                _write(members, copy)
                size, digest = copy.tell(), digest_of_file(copy)
                os.fchmod(copy.fileno(), 0o400)
                os.fsync(copy.fileno())
            self._link(draft, digest)
        return Content("file" if file else "directory", digest, size, bool(file and file.executable))

    def put_bytes(self, content: bytes) -> str:
        """Store a file's content, and return its digest."""
        return self.put([member_holding(content)]).digest

    def adopt(self, other: "Store", content: Content) -> Content:
        """Share what another store holds, without copying it. Either can then be deleted."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._link(other.path(content.digest), content.digest)
        return content

    @contextmanager
    def opened(self, content: Content) -> Iterator[list[TreeMember]]:
        path = self.path(content.digest)
        if content.kind == "file":
            yield [TreeMember(TOP, "file", content.size, content.executable, lambda: path.open("rb"))]
        else:
            with ZipFile(path) as pack:
                yield [TreeMember(TOP, "folder"), *members_of(pack)]

    def verify(self, content: Content) -> None:
        """Check content against its digest, since a step with no sandbox could have changed it."""
        with self.path(content.digest).open("rb") as file:
            if digest_of_file(file) != content.digest:
                raise ContentError(f"The stored copy of {content.digest} no longer has that digest.")

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{secrets.token_hex(16)}.part"
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    def _link(self, source: Path, digest: str) -> None:
        with suppress(FileExistsError):
            os.link(source, self.path(digest))
        sync(self.folder)


def _write(members: list[TreeMember], copy: IO[bytes]) -> None:
    if file := lone_file(members):
        with file.open() as source:
            copyfileobj(source, copy, CHUNK_BYTES)
    else:
        write_pack(members, copy)


def digest_of_file(file: BinaryIO) -> str:
    fault_point("content: before hashing")
    file.seek(0)
    return f"sha256:{hashlib.file_digest(cast(BufferedIOBase, file), 'sha256').hexdigest()}"


def write_pack(members: Iterable[TreeMember], target: IO[bytes]) -> None:
    """Write a zip, uncompressed and without times, so that the same members always give the same bytes."""
    with ZipFile(target, "w") as pack:
        for member in (member for member in members if member.path != TOP):
            entry = ZipInfo(member.path + "/" * (member.kind == "folder"))
            rights = 0o644 if member.kind == "file" and not member.executable else 0o755
            entry.external_attr = (_TYPES[member.kind] | rights) << _MODE_SHIFT
            # From the size, zipfile knows beforehand whether the entry needs 64-bit fields.
            entry.file_size = member.size
            with member.open() as source, pack.open(entry, "w") as copy:
                copyfileobj(source, copy, CHUNK_BYTES)


def members_of(pack: ZipFile) -> Iterator[TreeMember]:
    for entry in pack.infolist():
        mode, path = entry.external_attr >> _MODE_SHIFT, plain_path(entry.filename)
        if entry.filename.endswith("/"):
            yield TreeMember(path, "folder")
        else:
            kind = _KINDS.get(stat.S_IFMT(mode), "other")
            yield TreeMember(path, kind, entry.file_size, bool(mode & stat.S_IXUSR), partial(pack.open, entry))


def plain_path(name: str) -> str:
    """Archives write `./a` and `a/` for `a`. A `..` is left as it is, to be refused."""
    return name if ".." in name.split("/") else posixpath.normpath(name)


def digest_of(content: str | bytes) -> str:
    return f"sha256:{hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()}"
