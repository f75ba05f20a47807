"""Keeping a folder alike on two machines: listing it, finding what differs, and carrying only that across.

Either side's folder can be written by steps, and the server trusts nothing that a runner sends. So no link is ever
followed, and content is known only by the digest that its receiver has worked out.
"""

import errno
import hashlib
import os
import stat
import struct
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec

from executions.content import folders
from executions.content.members import CHUNK_BYTES, MAX_MEMBERS, TOP, ContentError, MemberKind, path_problem
from executions.content.store import digest_of_file
from flows.language.text import is_storable
from flows.language.wording import quoted

_SIZE = struct.Struct(">q")
# In a parcel, the size of a file that has gone since it was listed.
_GONE = -1
# File systems stamp files by a coarse clock, so one that changed within a tick could change again unseen.
_TICK_NS, _TICK_WITHOUT_FRACTIONS_NS = 20_000_000, 2_000_000_000
# Something else stands where a folder is needed, or the other way round.
_IN_THE_WAY = (errno.ENOTDIR, errno.ELOOP, errno.EISDIR, errno.ENOTEMPTY, errno.EEXIST)


class PathState(msgspec.Struct, array_like=True, frozen=True, gc=False):
    kind: MemberKind
    mode: Annotated[int, msgspec.Meta(ge=0, le=0o777)] = 0
    # A file's digest, or a link's target.
    content: Annotated[str, msgspec.Meta(max_length=4095)] = ""
    size: Annotated[int, msgspec.Meta(ge=0)] = 0
    # It travels with the content, and by itself is no change.
    modified_ns: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] = 0


class Change(msgspec.Struct, array_like=True, frozen=True, gc=False):
    path: str
    before: PathState | None
    after: PathState | None

    @property
    def new_content(self) -> str | None:
        """The digest of the content that it needs, unless the file has that already."""
        if not (self.after and self.after.kind == "file"):
            return None
        is_there = self.before and (self.before.kind, self.before.content) == ("file", self.after.content)
        return None if is_there else self.after.content


Listing = dict[str, PathState]


def portable(listing: Listing) -> Listing:
    """Leave out sockets and FIFOs, which hold nothing."""
    return {path: state for path, state in listing.items() if state.kind != "other"}


def changes_between(old: Listing, new: Listing) -> list[Change]:
    changed = [Change(path, old.get(path), state) for path, state in new.items() if _differ(old.get(path), state)]
    return changed + [Change(path, old[path], None) for path in old.keys() - new.keys()]


def _differ(one: PathState | None, other: PathState | None) -> bool:
    if one is None or other is None:
        return one is not other
    return one.content != other.content or one.mode != other.mode or one.kind != other.kind


def read_changes(encoded: bytes) -> list[Change]:
    """Decode changes that another machine has sent. Raises ContentError."""
    try:
        changes = msgspec.json.decode(encoded, type=list[Change])
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise ContentError(f"The list of changes cannot be read: {error}.") from None
    if len(changes) > 2 * MAX_MEMBERS:
        raise _too_many()
    for change in changes:
        _check(change.path, change.after)
    return changes


def _check(path: str, state: PathState | None) -> None:
    problem = "is /flow itself" if path == TOP else path_problem(path)
    if state and state.kind == "link" and not (state.content and is_storable(state.content)):
        problem = "is a link whose target is not a path in UTF-8"
    if problem:
        raise ContentError(f"{quoted(os.fsencode(path).decode(errors='replace'))} {problem}.")


def _too_many() -> ContentError:
    return ContentError(f"/flow holds more than {MAX_MEMBERS:,} files and folders, which is the limit on a runner.")


def framed(content: bytes) -> bytes:
    return _SIZE.pack(len(content)) + content


def framed_files(root: Path, paths: Iterable[str]) -> Iterator[bytes]:
    """The files as a parcel holds them. It ends early, in a way that its reader notices, if one shrinks meanwhile."""
    for path in paths:
        try:
            file = folders.open_file(root, path)
        except FileNotFoundError:
            yield _SIZE.pack(_GONE)
            continue
        with file:
            yield _SIZE.pack(left := os.fstat(file.fileno()).st_size)
            while left:
                if not (chunk := file.read(min(left, CHUNK_BYTES))):
                    return
                left -= len(chunk)
                yield chunk


class Parcel:
    """Contents in one file, each after its size, and found by digest."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._end = file, 0
        self._places: dict[str, tuple[int, int]] = {}

    def __contains__(self, digest: str) -> bool:
        return digest in self._places

    def add(self, chunks: Iterable[bytes]) -> list[str | None]:
        """Append framed contents, in place of any that were cut short, and index them."""
        self._file.truncate(self._file.seek(self._end))
        self._file.writelines(chunks)
        return self.index()

    def index(self) -> list[str | None]:
        """Digest the whole contents that are new, and return their digests in order. None is a file that had gone."""
        found: list[str | None] = []
        size_of_file = self._file.seek(0, os.SEEK_END)
        self._file.seek(self._end)
        while len(head := self._file.read(_SIZE.size)) == _SIZE.size and len(found) <= 2 * MAX_MEMBERS:
            [size], start, digest = _SIZE.unpack(head), self._file.tell(), hashlib.sha256()
            if start + size > size_of_file:
                break
            for chunk in self._read(start, size):
                digest.update(chunk)
            found.append(name := None if size < 0 else f"sha256:{digest.hexdigest()}")
            if name:
                self._places[name] = start, size
            self._end = self._file.tell()
        return found

    def size_of(self, digest: str) -> int:
        if digest not in self._places:
            raise ContentError("Some content did not arrive, or does not have the digest that was stated.")
        return self._places[digest][1]

    def chunks(self, digest: str) -> Iterator[bytes]:
        size = self.size_of(digest)
        return self._read(self._places[digest][0], size)

    def whole(self, digest: str, most_bytes: int) -> bytes:
        if self.size_of(digest) > most_bytes:
            raise ContentError(f"A part of it is over the limit of {most_bytes // CHUNK_BYTES} MiB.")
        return b"".join(self.chunks(digest))

    def _read(self, start: int, size: int) -> Iterator[bytes]:
        self._file.seek(start)
        return (self._file.read(min(CHUNK_BYTES, size - done)) for done in range(0, size, CHUNK_BYTES))


_Stamp = tuple[int, int, int, int]


class Mirror:
    """One side's folder. It remembers digests, so a file is read again only once it has changed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # As it was last listed.
        self.listing: Listing = {}
        self._known: Mapping[str, tuple[_Stamp, PathState]] = {}

    def scan(self) -> Listing:
        """Raises ContentError if the folder holds what cannot be mirrored."""
        listing: Listing = {}
        known: dict[str, tuple[_Stamp, PathState]] = {}
        waiting, began = [""], time.time_ns()
        while waiting:
            for path, status in self._inside(waiting.pop()):
                stamp = _stamp(status)
                if (earlier := self._known.get(path)) and earlier[0] == stamp:
                    state, known[path] = earlier[1], earlier
                elif found := self._look_at(path, status):
                    _check(path, state := found)
                    tick = _TICK_NS if status.st_ctime_ns % 10**9 else _TICK_WITHOUT_FRACTIONS_NS
                    if status.st_ctime_ns < began - tick:
                        known[path] = stamp, state
                else:
                    continue
                listing[path] = state
                if state.kind == "folder":
                    waiting.append(f"{path}/")
            if len(listing) > MAX_MEMBERS:
                raise _too_many()
        self.listing, self._known = listing, known
        return listing

    def _inside(self, prefix: str) -> list[tuple[str, os.stat_result]]:
        found = []
        try:
            with folders.opened_folder(self.root, prefix.split("/")[:-1]) as folder, os.scandir(folder) as items:
                for item in items:
                    try:  # noqa: SIM105 (`suppress` would add a third to the time of a scan)
                        found.append((prefix + item.name, item.stat(follow_symlinks=False)))
                    except FileNotFoundError:
                        pass
        except PermissionError:
            raise _unreadable(prefix) from None
        except OSError as error:
            # A step that runs beside this may have deleted or replaced it.
            if error.errno not in (errno.ENOENT, *_IN_THE_WAY):
                raise
        return found

    def _look_at(self, path: str, status: os.stat_result) -> PathState | None:
        if (earlier := self._known.get(path)) and earlier[0] == _stamp(status):
            return earlier[1]
        mode = status.st_mode
        try:
            if stat.S_ISREG(mode):
                with folders.open_file(self.root, path) as file:
                    digest = digest_of_file(file)
                return PathState("file", mode & 0o777, digest, status.st_size, min(max(status.st_mtime_ns, 0), 2**62))
            if stat.S_ISLNK(mode):
                return PathState("link", content=folders.link_target(self.root, path))
        except FileNotFoundError as error:
            if isinstance(error.__cause__, PermissionError):
                raise _unreadable(path) from None
            return None
        # A folder that its owner may not write could not be filled.
        return PathState("folder", mode & 0o777 | 0o700) if stat.S_ISDIR(mode) else PathState("other")

    def apply(self, changes: list[Change], parcel: Parcel) -> list[str]:
        """Make the changes, and return the paths that were left alone, since they are no longer as they were before.

        Making them a second time changes nothing.
        """
        deletions = sorted((each for each in changes if not each.after), key=lambda each: each.path, reverse=True)
        others = sorted((each for each in changes if each.after), key=lambda each: each.path)
        return [change.path for change in (*deletions, *others) if not self._apply(change, parcel)]

    def has(self, change: Change) -> bool:
        """Whether the path is as the change left it."""
        return not _differ(self._state_of(change.path), change.after)

    def _state_of(self, path: str) -> PathState | None:
        with suppress(FileNotFoundError):
            return self._look_at(path, folders.status_of(self.root, path))
        return None

    def _apply(self, change: Change, parcel: Parcel) -> bool:
        after, now = change.after, self._state_of(change.path)
        if not _differ(now, after):
            return True
        if _differ(now, change.before):
            # Two steps may well make the same folder.
            return bool(now and after and now.kind == after.kind == "folder")
        try:
            self._replace(change, parcel)
        except OSError as error:
            if error.errno not in _IN_THE_WAY:
                raise
            # A deleted folder stays, for the files that another step has put in it.
            return after is None
        return True

    def _replace(self, change: Change, parcel: Parcel) -> None:
        path, before, after = change.path, change.before, change.after
        parents, name = folders.parents_and_name(path)
        with folders.opened_folder(self.root, parents, create=True) as parent:
            # The other side was given it as a folder that can be written.
            if not (mode := os.fstat(parent).st_mode) & stat.S_IWUSR:
                os.fchmod(parent, stat.S_IMODE(mode) | stat.S_IWUSR)
            if before and not (after and after.kind == before.kind != "link"):
                (os.rmdir if before.kind == "folder" else os.unlink)(name, dir_fd=parent)
            if after and after.kind == "link":
                os.symlink(after.content, name, dir_fd=parent)
        if after and after.kind == "folder":
            with folders.opened_folder(self.root, [*parents, name], create=True) as folder:
                os.fchmod(folder, after.mode | 0o700)
        elif after and after.kind == "file":
            digest = change.new_content
            with (folders.new_file if digest else folders.open_file)(self.root, path) as file:
                if digest:
                    file.writelines(parcel.chunks(digest))
                    file.flush()
                os.fchmod(file.fileno(), after.mode)
                os.utime(file.fileno(), ns=(after.modified_ns, after.modified_ns))


def _stamp(status: os.stat_result) -> _Stamp:
    """No program can set the time of the last change of status, which every write moves."""
    return status.st_ino, status.st_size, status.st_ctime_ns, status.st_mode


def _unreadable(path: str) -> ContentError:
    return ContentError(f"{quoted(f'/flow/{path}')} may not be read by its owner. Give it that right with `chmod`.")
