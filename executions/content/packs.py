"""Trees as zip files, which is how a directory is stored, uploaded and downloaded."""

import posixpath
import stat
from collections.abc import Iterable, Iterator
from functools import partial
from shutil import copyfileobj
from typing import IO
from zipfile import ZipFile, ZipInfo

from executions.content.members import CHUNK_BYTES, TOP, Member, MemberKind

_TYPES: dict[MemberKind, int] = {"file": stat.S_IFREG, "folder": stat.S_IFDIR, "link": stat.S_IFLNK}
# A zip made on Windows, or by a browser, states no type.
_KINDS: dict[int, MemberKind] = {0: "file", **{mode: kind for kind, mode in _TYPES.items()}}
# A zip keeps a file's Unix mode in the upper half of its attributes.
_MODE_SHIFT = 16


def write_pack(members: Iterable[Member], target: IO[bytes]) -> None:
    """Uncompressed and without times, so that the same members always give the same bytes."""
    with ZipFile(target, "w") as pack:
        for member in (member for member in members if member.path != TOP):
            entry = ZipInfo(member.path + "/" * (member.kind == "folder"))
            rights = 0o644 if member.kind == "file" and not member.executable else 0o755
            entry.external_attr = (_TYPES[member.kind] | rights) << _MODE_SHIFT
            # By this it knows beforehand whether the entry needs 64-bit sizes.
            entry.file_size = member.size
            with member.open() as source, pack.open(entry, "w") as copy:
                copyfileobj(source, copy, CHUNK_BYTES)


def members_of(pack: ZipFile) -> Iterator[Member]:
    for entry in pack.infolist():
        mode, path = entry.external_attr >> _MODE_SHIFT, plain_path(entry.filename)
        if entry.filename.endswith("/"):
            yield Member(path, "folder")
        else:
            kind = _KINDS.get(stat.S_IFMT(mode), "other")
            yield Member(path, kind, entry.file_size, bool(mode & stat.S_IXUSR), partial(pack.open, entry))


def plain_path(name: str) -> str:
    """Archives write `./a` and `a/` for `a`. A `..` is left as it is, to be refused."""
    return name if ".." in name.split("/") else posixpath.normpath(name)
