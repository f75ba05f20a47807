"""A tree of files as a list of members, whether it lies in a folder, in an archive or in the store."""

import io
import os
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Literal

from executions.content import folders
from flows.language.text import is_storable
from flows.language.wording import quoted

MemberKind = Literal["file", "folder", "link", "other"]

MAX_MEMBERS = 100_000
# The path of a tree's own top.
TOP = "."
CHUNK_BYTES = 1024 * 1024
_MAX_PATH_BYTES, _MAX_NAME_BYTES = 1024, 255

_KINDS: dict[int, MemberKind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


class ContentError(Exception):
    """The files cannot be taken as they are. The message says why."""


@dataclass(frozen=True, slots=True)
class TreeMember:
    path: str
    kind: MemberKind
    size: int = 0
    executable: bool = False
    # A link's content is its target.
    open: Callable[[], IO[bytes]] = io.BytesIO


def member_holding(content: bytes, path: str = TOP, *, executable: bool = False) -> TreeMember:
    return TreeMember(path, "file", len(content), executable, lambda: io.BytesIO(content))


def check_members(members: Iterable[TreeMember]) -> list[TreeMember]:
    """List the members. Raises ContentError unless all are regular files and folders that fit inside one folder."""
    found: dict[str, TreeMember] = {}
    for member in members:
        if problem := _problem_with(member):
            raise ContentError(f"{quoted(member.path)} {problem}.")
        if found.setdefault(member.path, member) is not member:
            raise ContentError(f"{quoted(member.path)} is there twice.")
        if len(found) > MAX_MEMBERS:
            raise ContentError(f"There are more than {MAX_MEMBERS:,} files and folders, which is the limit.")
    for folder in {folder for path in found for folder in folders_above(path)}:
        if folder in found and found[folder].kind != "folder":
            raise ContentError(f"{quoted(folder)} is both a file and a folder.")
    return list(found.values())


def _problem_with(member: TreeMember) -> str | None:
    if member.kind == "link":
        return "is a link, and only regular files and folders are taken"
    if member.kind == "other":
        return "is a device, a FIFO or a socket, and only regular files and folders are taken"
    return path_problem(member.path)


def path_problem(path: str) -> str | None:
    """Why a path cannot name something inside a folder. The words follow the path."""
    names = path.split("/")
    if path.startswith("/") or ".." in names:
        return "leads outside its folder"
    if not is_storable(path) or path != posixpath.normpath(path):
        return "is not a plain path in UTF-8"
    if len(path.encode()) > _MAX_PATH_BYTES or max(len(name.encode()) for name in names) > _MAX_NAME_BYTES:
        return "is too long for a path"
    return None


def folders_above(path: str) -> Iterator[str]:
    while path != TOP:
        yield (path := posixpath.dirname(path) or TOP)


def moved_to(folder: str, members: Iterable[TreeMember]) -> list[TreeMember]:
    return [replace(member, path=posixpath.normpath(f"{folder}/{member.path}")) for member in members]


def found_at(path: str, members: Iterable[TreeMember]) -> list[TreeMember]:
    """The file or folder at `path`, as a tree of its own. Empty if nothing is there."""
    return [
        replace(member, path=posixpath.relpath(f"/{member.path}", f"/{path}"))
        for member in members
        if path in (TOP, member.path) or member.path.startswith(f"{path}/")
    ]


def lone_file(members: list[TreeMember]) -> TreeMember | None:
    """The file, if the tree is one."""
    return next((member for member in members[:1] if (member.path, member.kind) == (TOP, "file")), None)


def children(members: Iterable[TreeMember]) -> list[TreeMember]:
    """What lies directly in the top folder, by name. An archive need not list its folders."""
    found = {}
    for member in members:
        name, deeper, _ = member.path.partition("/")
        found[name] = TreeMember(name, "folder") if deeper else member
    return [found[name] for name in sorted(found) if name != TOP]


def write_out(members: Iterable[TreeMember], target: Path, *, read_only: bool = False) -> None:
    """Write members that `check_members` accepted into a target that no step can reach meanwhile."""
    for member in members:
        path = target / member.path
        (path if member.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
        if member.kind == "file":
            with member.open() as source, path.open("wb") as copy:
                copyfileobj(source, copy, CHUNK_BYTES)
            path.chmod((0o755 if member.executable else 0o644) & (0o555 if read_only else 0o777))


def scan(root: Path, path: str = TOP) -> Iterator[TreeMember]:
    """Yield whatever is at `path` inside `root`, then all that is in it, in a fixed order. No link is followed.

    Raises FileNotFoundError if nothing is there, or if a link is on the way to it.
    """
    waiting = [TOP]
    while waiting:
        yield (member := _member(root, path, waiting.pop()))
        if member.kind == "folder":
            names = sorted(folders.names_in(root, f"{path}/{member.path}"), reverse=True)
            waiting += (posixpath.normpath(f"{member.path}/{name}") for name in names)


def pick(root: Path, folder: str, paths: Iterable[str]) -> Iterator[TreeMember]:
    """Return a folder as a tree with only these of its files."""
    return (_member(root, folder, path) for path in (TOP, *paths))


def _member(root: Path, top: str, path: str) -> TreeMember:
    whole = f"{top}/{path}"
    status = folders.status_of(root, whole)
    kind = _KINDS.get(stat.S_IFMT(status.st_mode), "other")
    if kind == "file":
        is_executable = bool(status.st_mode & stat.S_IXUSR)
        return TreeMember(path, kind, status.st_size, is_executable, partial(folders.open_file, root, whole))
    if kind == "link":
        return TreeMember(path, kind, open=lambda: io.BytesIO(os.fsencode(folders.link_target(root, whole))))
    return TreeMember(path, kind)
