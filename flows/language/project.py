"""The files of a project as the compiler reads them, from a folder on disk or from a bundle in memory."""

import posixpath
import stat
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Protocol

from flows.language.wording import quoted

MAX_PROJECT_BYTES = 32 * 1024 * 1024
MAX_FILES = 4096
_MAX_PATH_BYTES = 1024
_MAX_NAME_BYTES = 255


class ProjectError(Exception):
    """A file cannot be used. The message says why, and what to do."""


class File(NamedTuple):
    content: bytes
    executable: bool = False


class Project(Protocol):
    @property
    def root(self) -> str | None:
        """The project's absolute path, if that is known."""

    def read(self, path: str) -> File | None:
        """The file at a canonical path; None for a folder or nothing. It may be cut once past MAX_PROJECT_BYTES."""


def is_canonical(path: str) -> bool:
    """Whether this is the one way to write a path inside some folder, on any system. `.` is that folder."""
    names = path.split("/")
    is_plain = path.isprintable() and "\\" not in path and path == posixpath.normpath(path)
    return (
        is_plain
        and names[0] not in ("", "..")
        and len(path.encode()) <= _MAX_PATH_BYTES
        and all(len(name.encode()) <= _MAX_NAME_BYTES for name in names)
    )


def folders_above(path: str) -> list[str]:
    """The folders that a canonical path lies in, from `.` inwards."""
    return [] if path == "." else [".", *accumulate(path.split("/")[:-1], "{}/{}".format)]


class ProjectFolder:
    def __init__(self, folder: Path) -> None:
        self.path = folder.resolve()
        self.root = str(self.path)

    def read(self, path: str) -> File | None:
        mode = self.mode_of(path)
        if mode is None or stat.S_ISDIR(mode):
            return None
        try:
            with (self.path / path).open("rb") as stream:
                return File(stream.read(MAX_PROJECT_BYTES + 1), executable=bool(mode & stat.S_IXUSR))
        except OSError as error:
            raise unreadable(path, error) from error

    def mode_of(self, path: str) -> int | None:
        """The mode of a regular file or a folder, or None if nothing is there. Other kinds on the path are refused."""
        for part in (*folders_above(path), path):
            try:
                mode = (self.path / part).lstat().st_mode
            except (FileNotFoundError, NotADirectoryError):
                return None
            except OSError as error:
                raise unreadable(part, error) from error
            if stat.S_ISLNK(mode):
                raise ProjectError(f"{quoted(part)} is a symlink. Put the real file or folder in its place.")
            if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                raise ProjectError(f"{quoted(part)} is neither a regular file nor a folder. Remove it.")
        return mode


def unreadable(path: str, error: OSError) -> ProjectError:
    return ProjectError(f"Cannot read {quoted(path)}: {error.strerror}.")
