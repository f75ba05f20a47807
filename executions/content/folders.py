"""Access to folders that steps can write.

A step can plant links and FIFOs, and swap them in while the server is looking. So paths are walked one name at a time
from an open folder, no link is followed, and only regular files are read.
"""

import errno
import heapq
import os
import secrets
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, Literal

EntryKind = Literal["file", "folder", "other"]

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# Opening a FIFO would otherwise wait for a writer.
_EXISTING_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
_OUT_OF_REACH = {errno.ELOOP, errno.ENOTDIR, errno.EACCES, errno.ENAMETOOLONG, errno.ENXIO, errno.EOPNOTSUPP}
_KINDS: dict[int, EntryKind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder"}
_LATEST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    kind: EntryKind
    size: int
    modified_at: datetime


def open_file(root: Path, path: str) -> BinaryIO:
    """Open a regular file inside `root`. Anything else raises FileNotFoundError."""
    parents, name = parents_and_name(path)
    with _out_of_reach_as_missing(path), opened_folder(root, parents) as folder:
        descriptor = os.open(name, _EXISTING_FILE, dir_fd=folder)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise _missing(path)
    return os.fdopen(descriptor, "rb")


def write_file(root: Path, path: str, data: bytes) -> None:
    """Put a file in the place of whatever has that name, making its folders. An obstacle raises OSError."""
    with new_file(root, path) as file:
        file.write(data)


@contextmanager
def new_file(root: Path, path: str) -> Iterator[BinaryIO]:
    """Like `write_file`, for content that comes in pieces. The file gets its name only once it is whole."""
    parents, name = parents_and_name(path)
    draft = f".sayso-{secrets.token_hex(8)}"
    with opened_folder(root, parents, create=True) as folder:
        descriptor = os.open(draft, _NEW_FILE, 0o666, dir_fd=folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
            os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            os.unlink(draft, dir_fd=folder)
            raise


def list_folder(root: Path, path: str, limit: int) -> list[Entry]:
    """The first `limit` entries by name. What is not a folder inside `root` raises FileNotFoundError."""
    entries = []
    with _out_of_reach_as_missing(path), opened_folder(root, _names(path)) as folder, os.scandir(folder) as found:
        for item in heapq.nsmallest(limit, found, key=lambda item: item.name):
            with suppress(FileNotFoundError):  # A running step may have just deleted it.
                entries.append(_describe(item))
    return entries


def names_in(root: Path, path: str) -> list[str]:
    with _out_of_reach_as_missing(path), opened_folder(root, _names(path)) as folder:
        return os.listdir(folder)  # noqa: PTH208 (pathlib takes no descriptor)


def status_of(root: Path, path: str) -> os.stat_result:
    """Return the status of a path, which for a link is the link's own."""
    *parents, name = _names(path) or ["."]
    with _out_of_reach_as_missing(path), opened_folder(root, parents) as folder:
        return os.lstat(name, dir_fd=folder)


def link_target(root: Path, path: str) -> str:
    parents, name = parents_and_name(path)
    with _out_of_reach_as_missing(path), opened_folder(root, parents) as folder:
        return os.readlink(name, dir_fd=folder)


def statuses_under(top: Path) -> Iterator[os.stat_result]:
    """Of `top` and all that is in it, for adding up sizes. What a step removes or closes meanwhile is passed over."""
    with suppress(OSError):
        yield (status := top.lstat())
        waiting = [str(top)] if stat.S_ISDIR(status.st_mode) else []
        while waiting:
            with suppress(OSError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    with suppress(OSError):
                        yield entry.stat(follow_symlinks=False)
                        waiting += [entry.path] if entry.is_dir(follow_symlinks=False) else []


def sync(path: Path) -> None:
    """Have a file's content, or a folder's names, reach the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_tree(path: Path) -> None:
    """Delete whatever is at `path`, if anything."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return
    if not stat.S_ISDIR(status.st_mode):
        path.unlink()
        return
    _unlock(str(path), status)
    with opened_folder(path, ()) as top:
        waiting = _delete_files(top)
        while waiting:
            waiting += _dissolve(waiting.pop(), top)
    path.rmdir()


def _dissolve(name: str, top: int) -> list[str]:
    """Delete a folder of `top` by moving its subfolders up beside it, so no tree is too deep. Return their names."""
    folder = os.open(name, _FOLDER, dir_fd=top)
    try:
        new_names = {subfolder: secrets.token_hex(16) for subfolder in _delete_files(folder)}
        for subfolder, new_name in new_names.items():
            os.rename(subfolder, new_name, src_dir_fd=folder, dst_dir_fd=top)
    finally:
        os.close(folder)
    os.rmdir(name, dir_fd=top)
    return list(new_names.values())


def _delete_files(folder: int) -> list[str]:
    """Delete everything but the subfolders that hold something, and return their names."""
    subfolders = []
    for item in list(os.scandir(folder)):
        if not item.is_dir(follow_symlinks=False):
            os.unlink(item.name, dir_fd=folder)
            continue
        try:
            os.rmdir(item.name, dir_fd=folder)
        except OSError:
            _unlock(item.name, item.stat(follow_symlinks=False), folder)
            subfolders.append(item.name)
    return subfolders


def _unlock(name: str, status: os.stat_result, parent: int | None = None) -> None:
    if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(name, stat.S_IRWXU, dir_fd=parent, follow_symlinks=False)


def _describe(item: os.DirEntry[str]) -> Entry:
    status = item.stat(follow_symlinks=False)
    return Entry(
        name=os.fsencode(item.name).decode(errors="replace"),
        kind=_KINDS.get(stat.S_IFMT(status.st_mode), "other"),
        size=status.st_size,
        modified_at=datetime.fromtimestamp(min(max(status.st_mtime, 0), _LATEST_TIME), UTC),
    )


@contextmanager
def opened_folder(root: Path, names: Sequence[str], *, create: bool = False) -> Iterator[int]:
    folder = os.open(root, _FOLDER)
    try:
        for name in names:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=folder)
            parent, folder = folder, os.open(name, _FOLDER, dir_fd=folder)
            os.close(parent)
        yield folder
    finally:
        os.close(folder)


def _names(path: str) -> list[str]:
    names = [name for name in path.split("/") if name not in ("", ".")]
    if path.startswith("/") or ".." in names or "\0" in path:
        raise _missing(path)
    return names


def parents_and_name(path: str) -> tuple[list[str], str]:
    names = _names(path)
    if not names:
        raise _missing(path)
    return names[:-1], names[-1]


@contextmanager
def _out_of_reach_as_missing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _OUT_OF_REACH:
            raise _missing(path) from error
        raise


def _missing(path: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
