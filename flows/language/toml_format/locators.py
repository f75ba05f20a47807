"""Which file a locator names."""

import posixpath
import re
from collections.abc import Sequence

from flows.language.bundle import Bundle, check_size
from flows.language.names import VIA_FOLDER
from flows.language.project import File, Project, ProjectError, is_canonical
from flows.language.wording import listed, quoted

NAMESPACED = re.compile(r"([A-Za-z0-9_-]+)/([A-Za-z0-9_-]+)")
_PATH = re.compile(r"/|\.\.?(/|\Z)")

# The system would look for `/bin/sh\r`, or not see the `#!` at all.
_SAVED_ON_WINDOWS = re.compile(rb"\xef\xbb\xbf#!|#![^\n]*\r\n")


class Finder:
    """Finds files of a project, and keeps each that it finds. `folder` is always the one that holds the locator."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._size = 0
        self._needs_root = False
        self.files: dict[str, File] = {}

    def flow(self, locator: str, folder: str) -> str:
        if named := NAMESPACED.fullmatch(locator):
            return self._first([f"{_home(named[1])}/flows/{named[2]}/flow.toml"], "flow")
        path = self._path_locator(locator, folder)
        return self._first([path, _joined(path, "flow.toml")], "flow")

    def action(self, locator: str, folder: str) -> str:
        if named := NAMESPACED.fullmatch(locator):
            return self._first([f"{_home(named[1])}/actions/{named[2]}.md"], "action")
        return self._first([self._path_locator(locator, folder)], "action")

    def program(self, written: str, folder: str) -> str:
        """Find a program beside the flow, as with a locator, or else from the project's root, where it will run."""
        beside, from_root = self._inside(written, folder), _joined(".", written)
        path = self._first([beside, from_root] if is_canonical(from_root) else [beside], "program")
        if not self.files[path].executable:
            raise ProjectError(f"{quoted(path)} is not executable. Run `chmod +x` on it.")
        if _SAVED_ON_WINDOWS.match(self.files[path].content):
            raise ProjectError(f"{quoted(path)} cannot start. Save it with LF line ends and no byte order mark.")
        return path

    def bundle(self, entry: str) -> Bundle:
        return Bundle(entry, dict(sorted(self.files.items())), self._project.root if self._needs_root else None)

    def _path_locator(self, locator: str, folder: str) -> str:
        if not _PATH.match(locator):
            raise ProjectError(
                f"{quoted(locator)} is not a locator. Start a path with `./`, "
                "or write `package/name` in letters, digits, `_` and `-`."
            )
        return self._inside(locator, folder)

    def _inside(self, written: str, folder: str) -> str:
        if "\\" in written:
            raise ProjectError(f"{quoted(written)} holds a backslash. Write paths with `/`.")
        path, root = _joined(folder, written), self._project.root
        if posixpath.isabs(path) and root:
            path, self._needs_root = posixpath.relpath(path, root), True
        if path.split("/")[0] in ("", ".."):
            raise ProjectError(f"{quoted(written)} is outside the project. Name a file inside it.")
        if not is_canonical(path):
            raise ProjectError(f"{quoted(written)} is too long for a path, or holds a control character. Rename it.")
        return path

    def _first(self, paths: Sequence[str], noun: str) -> str:
        for path in paths:
            if path in self.files:
                return path
            if file := self._project.read(path):
                check_size(len(self.files) + 1, self._size + len(file.content))
                self._size += len(file.content)
                self.files[path] = file
                return path
        raise ProjectError(f"The project has no file {listed(dict.fromkeys(paths))}. Add the {noun}, or mend its name.")


def _home(namespace: str) -> str:
    return f"{VIA_FOLDER}/local" if namespace == "local" else f"{VIA_FOLDER}/packages/{namespace}"


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
