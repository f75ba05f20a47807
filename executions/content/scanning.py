"""The members of a folder that steps can write. No link is followed."""

import io
import os
import posixpath
import stat
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from executions.content.members import TOP, Member, MemberKind
from executions.runners import folders

_KINDS: dict[int, MemberKind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


def scan(root: Path, path: str = TOP) -> Iterator[Member]:
    """Whatever is at `path` inside `root`, then all that is in it, always in the same order.

    Raises FileNotFoundError if nothing is there, or if a link is on the way to it.
    """
    waiting = [TOP]
    while waiting:
        yield (member := _member(root, path, waiting.pop()))
        if member.kind == "folder":
            names = sorted(folders.names_in(root, f"{path}/{member.path}"), reverse=True)
            waiting += (posixpath.normpath(f"{member.path}/{name}") for name in names)


def pick(root: Path, folder: str, paths: Iterable[str]) -> Iterator[Member]:
    """A folder with only these of its files."""
    return (_member(root, folder, path) for path in (TOP, *paths))


def _member(root: Path, top: str, path: str) -> Member:
    whole = f"{top}/{path}"
    status = folders.status_of(root, whole)
    kind = _KINDS.get(stat.S_IFMT(status.st_mode), "other")
    if kind == "file":
        is_executable = bool(status.st_mode & stat.S_IXUSR)
        return Member(path, kind, status.st_size, is_executable, partial(folders.open_file, root, whole))
    if kind == "link":
        return Member(path, kind, open=lambda: io.BytesIO(os.fsencode(folders.link_target(root, whole))))
    return Member(path, kind)
