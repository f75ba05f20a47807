"""A copy of what steps may read of /etc, so that a sandbox needs one mount for it and not twenty."""

import errno
import os
import shutil
import stat
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from executions.content.folders import remove_tree
from executions.worker.programs.scratch import kept_folder
from executions.worker.programs.view import View

ETC = "/etc"
# Copying takes as long as it then saves this many sandboxes, so a short `sayso run` does without.
USES_BEFORE_COPYING = 16
LOOK_AGAIN_SECONDS = 1.0

# A path, and what changes when its content does.
_Stamp = tuple[str, int, int, int]


class Copy:
    """It never changes, and is deleted once no sandbox holds it."""

    def __init__(self, view: View) -> None:
        self.folder = kept_folder()
        weakref.finalize(self, _remove, self.folder, os.getpid())
        for tree in view.trees:
            with suppress(FileNotFoundError):
                _copy(tree, self._place_for(tree))
        for link, target in view.links.items():
            self._place_for(link).symlink_to(target)
        self._stamps = list(_stamps(str(self.folder)))

    def is_whole(self) -> bool:
        """Some cleaners of temporary folders heed no lock, and delete the files that have not been read for a time."""
        return list(_stamps(str(self.folder))) == self._stamps

    def _place_for(self, path: str) -> Path:
        place = self.folder / Path(path).relative_to(ETC)
        place.parent.mkdir(parents=True, exist_ok=True)
        return place


class Copier:
    """Follows the host's files, by making a new copy when one of them has changed."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._lock = threading.Lock()
        self._uses = 0
        self._look_at = 0.0
        self._stamps: list[_Stamp] | None = None
        self._copy: Copy | None = None

    def current(self) -> Copy | None:
        """None if the host's own files are to be mounted."""
        with self._lock:
            self._uses += 1
            if self._copy and not self._copy.folder.exists():
                self._stamps, self._look_at = None, 0.0
            if self._uses > USES_BEFORE_COPYING and time.monotonic() >= self._look_at:
                self._look_at = time.monotonic() + LOOK_AGAIN_SECONDS
                self._look()
            return self._copy

    def _look(self) -> None:
        # The stamps come first, so that a change in the middle of copying is seen at the next look.
        stamps = [stamp for tree in self._view.trees for stamp in _stamps(tree)]
        if stamps != self._stamps or (self._copy and not self._copy.is_whole()):
            self._stamps, self._copy = stamps, None
            with suppress(OSError):
                self._copy = Copy(self._view)


def _stamps(path: str) -> Iterator[_Stamp]:
    """A link needs none, since it cannot change unless its folder does."""
    with suppress(OSError):
        status = os.lstat(path)
        yield path, status.st_ino, status.st_size, status.st_ctime_ns
        if stat.S_ISDIR(status.st_mode):
            with os.scandir(path) as entries:
                for entry in entries:
                    yield from () if entry.is_symlink() else _stamps(entry.path)


def _copy(source: str, target: str | Path) -> None:
    status = os.lstat(source)
    if stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(source), target)  # noqa: PTH115, PTH211
        return
    # A step owns the copy, and must not read through it what only the server's capabilities could.
    needed = stat.S_IROTH | stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
    if status.st_uid != os.geteuid() and status.st_mode & needed != needed:
        raise PermissionError(errno.EACCES, "Not for everyone to read", source)
    if stat.S_ISDIR(status.st_mode):
        os.mkdir(target)  # noqa: PTH102
        for name in os.listdir(source):  # noqa: PTH208
            _copy(f"{source}/{name}", f"{target}/{name}")
    elif stat.S_ISREG(status.st_mode):
        shutil.copyfile(source, target)
    else:
        raise OSError(errno.EINVAL, "Not a file", source)
    os.chmod(target, status.st_mode & 0o777)  # noqa: PTH101


def _remove(folder: Path, owner: int) -> None:
    # A fork of the process has the same objects, and none of the folders.
    if owner == os.getpid():
        with suppress(OSError):
            remove_tree(folder)
