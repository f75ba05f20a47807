"""Immutable content, by digest. A file is kept as it is, and a directory as one zip."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from shutil import copyfileobj
from typing import IO
from zipfile import ZipFile

from executions.content.members import CHUNK_BYTES, TOP, ContentError, Member, lone_file
from executions.content.packs import members_of, write_pack
from flows.spec.contract import ArtifactKind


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

    def put(self, members: list[Member]) -> Content:
        """For checked members. They are streamed, and are on the disk when this returns."""
        file = lone_file(members)
        with self._draft() as draft:
            with draft.open("w+b") as copy:
                _write(members, copy)
                size, digest = copy.tell(), _digest_of(copy)
                os.fchmod(copy.fileno(), 0o400)
                os.fsync(copy.fileno())
            self._link(draft, digest)
        return Content("file" if file else "directory", digest, size, bool(file and file.executable))

    def adopt(self, other: "Store", content: Content) -> Content:
        """Share what another store holds, without copying it. Either can then be deleted."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._link(other.path(content.digest), content.digest)
        return content

    @contextmanager
    def opened(self, content: Content) -> Iterator[list[Member]]:
        path = self.path(content.digest)
        if content.kind == "file":
            yield [Member(TOP, "file", content.size, content.executable, lambda: path.open("rb"))]
        else:
            with ZipFile(path) as pack:
                yield [Member(TOP, "folder"), *members_of(pack)]

    def verify(self, content: Content) -> None:
        """Only a step with no sandbox could reach the store. What it changes there is never passed on."""
        with self.path(content.digest).open("rb") as file:
            if _digest_of(file) != content.digest:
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
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _write(members: list[Member], copy: IO[bytes]) -> None:
    if file := lone_file(members):
        with file.open() as source:
            copyfileobj(source, copy, CHUNK_BYTES)
    else:
        write_pack(members, copy)


def _digest_of(file: BufferedIOBase) -> str:
    file.seek(0)
    return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
