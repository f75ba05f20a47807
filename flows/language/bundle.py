"""A flow with its files, in memory: a TOML project, or a YAML flow with its own files."""

from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from flows.language.project import (
    MAX_FILES,
    MAX_PROJECT_BYTES,
    File,
    ProjectError,
    folders_above,
    is_canonical,
)
from flows.language.text import is_storable
from flows.language.wording import quoted


@dataclass(frozen=True, slots=True)
class Bundle:
    # Empty for a YAML flow, whose text is `source` and is not among the files.
    entry: str
    files: Mapping[str, File]
    # Where the project was. Set only if a flow names a file by its absolute path.
    root: str | None = None
    source: str = ""

    def read(self, path: str) -> File | None:
        return self.files.get(path)

    def paths_in(self, folder: str) -> Iterator[str]:
        return (path for path in self.files if path.startswith(f"{folder}/"))

    def as_data(self) -> dict[str, Any]:
        """The bundle as JSON, the same for the same files: text in `files`, other content as base64 in `binaries`."""
        texts, binaries = {}, {}
        for path, file in sorted(self.files.items()):
            if is_storable(text := file.content.decode(errors="surrogateescape")):
                texts[path] = text
            else:
                binaries[path] = b64encode(file.content).decode()
        executables = sorted(path for path, file in self.files.items() if file.executable)
        return {
            "entry": self.entry,
            "files": texts,
            "binaries": binaries,
            "executables": executables,
            "root": self.root,
        }

    @classmethod
    def from_data(
        cls,
        entry: str,
        files: Mapping[str, str],
        binaries: Mapping[str, str] | None = None,
        executables: Collection[str] = (),
        root: str | None = None,
        source: str = "",
    ) -> Self:
        """The reverse of `as_data`. Raises ProjectError for files that no folder could hold."""
        # A lone surrogate becomes bytes that are not UTF-8, which the reader then points out.
        contents = {path: text.encode(errors="surrogatepass") for path, text in files.items()}
        for path, encoded in (binaries or {}).items():
            if path in contents:
                raise ProjectError(f"{quoted(path)} is in both `files` and `binaries`. Keep one.")
            contents[path] = _decoded(path, encoded)
        check_size(len(contents), sum(map(len, contents.values())))
        _check_paths(contents)
        if entry and entry not in contents:
            raise ProjectError(f"The entry {quoted(entry)} is not among the files. Name the flow's own file.")
        runnable = set(executables)
        return cls(entry, {path: File(content, path in runnable) for path, content in contents.items()}, root, source)


def check_size(files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_PROJECT_BYTES:
        raise ProjectError(
            f"A flow may reach at most {MAX_FILES:,} files, of 32 MiB in all. Put large programs on the PATH."
        )


def _decoded(path: str, encoded: str) -> bytes:
    try:
        return b64decode(encoded, validate=True)
    except ValueError as error:
        raise ProjectError(f"The content of {quoted(path)} is not base64.") from error


def _check_paths(paths: Collection[str]) -> None:
    for path in paths:
        if path == "." or not is_canonical(path):
            raise ProjectError(f"{quoted(path)} is not a plain path inside the project. Write it as `folder/file`.")
        if clash := next((folder for folder in folders_above(path) if folder in paths), None):
            raise ProjectError(f"{quoted(clash)} is both a file and a folder. Rename one.")
