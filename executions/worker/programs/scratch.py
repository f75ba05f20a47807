"""An attempt's own folder, outside /flow: its home, its temporary files and its outputs file."""

# ruff: noqa: PTH102, PTH104, PTH106, PTH208 (every step passes through here, and pathlib would double the time)

import atexit
import errno
import fcntl
import os
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import NoReturn

from executions.content.folders import opened_folder, remove_tree

HOME = "home"
TMP = "tmp"
OUTPUTS = "outputs"
JSON = "json"
SCRIPT = "script"
RESOLV_CONF = "resolv.conf"
# Where a confinement that can mount shows the folder.
MOUNT_POINT = "/.sayso"

# No attempt's key has a dot.
_PROCESS_PREFIX = "process."
_process_folders: dict[tuple[int, Path], Path] = {}
_making_folder, _removing = threading.Lock(), threading.Lock()
_numbers = count()


def scratch_root() -> Path:
    return _joined(tempfile.tempdir or tempfile.gettempdir(), f"sayso-{os.geteuid()}")


def scratch_path(key: str) -> Path:
    return _joined(scratch_root(), key)


@lru_cache(maxsize=256)
def _joined(folder: str | Path, name: str) -> Path:
    return folder / name if isinstance(folder, Path) else Path(folder, name)


@contextmanager
def fresh_scratch(key: str, spare: Path | None = None) -> Iterator[Path]:
    own, scratch = _process_folder(), scratch_path(key)
    remove_tree(scratch)
    try:
        if spare:
            os.rename(spare, scratch)
        else:
            os.mkdir(scratch)
            _furnish(scratch)
        yield scratch
    finally:
        try:
            _put_away(scratch, f"{own}/{next(_numbers)}")
        except OSError:
            remove_scratch(key)


def _put_away(scratch: Path, place: str) -> None:
    """Delete what a step has left. Removing even an empty folder can wait for the disk, so another thread does that."""
    empty = []
    with opened_folder(scratch, ()) as top:
        for entry in list(os.scandir(top)):
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.name, dir_fd=top)
            elif os.listdir(f"{scratch}/{entry.name}"):
                remove_tree(scratch / entry.name)
            else:
                empty.append(f"{place}/{entry.name}")
    os.rename(scratch, place)
    _folders_to_remove().put([*empty, place])


@cache
def _folders_to_remove() -> SimpleQueue[list[str]]:
    def keep_removing() -> NoReturn:
        while True:
            for folder in waiting.get():
                with _removing, suppress(OSError):
                    os.rmdir(folder)

    waiting = SimpleQueue[list[str]]()
    threading.Thread(target=keep_removing, daemon=True).start()
    return waiting


def spare_scratch() -> Path:
    """Make a scratch folder for an attempt whose key is not known yet."""
    scratch = kept_folder()
    _furnish(scratch)
    return scratch


def _furnish(scratch: Path) -> None:
    os.mkdir(f"{scratch}/{HOME}")
    os.close(os.open(f"{scratch}/{OUTPUTS}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666))


def remove_scratch(key: str) -> None:
    # What cannot be deleted is left to the system's own cleaning, and is no reason to fail a step.
    with suppress(OSError):
        _private_root()
        remove_tree(scratch_path(key))


def kept_folder() -> Path:
    """Make a folder that belongs to no attempt. It goes with this process or, after a crash, when another needs one."""
    folder = _process_folder() / str(next(_numbers))
    os.mkdir(folder)
    return folder


def _process_folder() -> Path:
    owner = os.getpid(), _private_root()
    with _making_folder:
        if owner not in _process_folders or not os.access(_process_folders[owner], os.F_OK):
            _process_folders[owner] = _new_process_folder(owner[1])
        return _process_folders[owner]


def _new_process_folder(root: Path) -> Path:
    """The folder is locked while its process lives, which also keeps systemd's cleaning out of it."""
    # With the root locked, no other process finds a new folder before it is locked too.
    root_lock = _locked(root)
    try:
        for other in root.glob(f"{_PROCESS_PREFIX}*"):
            with suppress(OSError):
                os.close(_locked(other, fcntl.LOCK_NB))
                remove_tree(other)
        folder = Path(tempfile.mkdtemp(prefix=_PROCESS_PREFIX, dir=root))
        _locked(folder)
        return folder
    finally:
        os.close(root_lock)


def _locked(folder: Path, flags: int = 0) -> int:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


@atexit.register
def _remove_process_folders() -> None:
    for (pid, _), folder in _process_folders.items():
        if pid == os.getpid():
            with _removing, suppress(OSError):
                remove_tree(folder)


def _private_root() -> Path:
    """The name is predictable and its parent is shared, so another user could have made it first."""
    root = scratch_root()
    try:
        status = os.lstat(root)
    except FileNotFoundError:
        with suppress(FileExistsError):
            os.mkdir(root, 0o700)
        status = os.lstat(root)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(errno.EACCES, "Not a private folder of this user", str(root))
    return root
