"""A project on disk."""

import stat
from pathlib import Path

from flows.spec.toml_format.project import MAX_PROJECT_BYTES, File, ProjectError, folders_above
from flows.spec.wording import quoted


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
        """Of a regular file or a folder; None if nothing is there. Anything else, there or on the way, is refused."""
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
