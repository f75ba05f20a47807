"""All that the compiler asks of a project, whether that is a folder or a bundle in memory."""

import posixpath
from itertools import accumulate
from typing import NamedTuple, Protocol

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
        """Its absolute path, if that is known."""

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
    """Those that a canonical path lies in, from `.` inwards."""
    return [] if path == "." else [".", *accumulate(path.split("/")[:-1], "{}/{}".format)]
