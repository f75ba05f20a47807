"""Reading the flows and agents that a command is given."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from console.cli.diagnostics import print_diagnostics
from console.cli.errors import CommandError
from console.cli.project import find_project, read_locator
from console.cli.walking import files_below
from flows.spec.documents import CASES_SUFFIXES, MAX_SOURCE_BYTES, Reading
from flows.spec.yaml_format.reader import read

if TYPE_CHECKING:
    from flows.spec.toml_format.bundle import Bundle
    from flows.spec.toml_format.reader import Compilation

_SUFFIXES = (".yaml", ".yml", ".json")
_TOML_FLOW = "flow.toml"


@dataclass(frozen=True)
class SourceFile:
    """A YAML or JSON file, or a TOML flow with the files that it reaches."""

    name: str
    reading: Reading
    # By the names that they are shown under.
    contents: Mapping[str, bytes]
    project: Path | None = None
    bundle: "Bundle | None" = None

    @classmethod
    def of_project(cls, name: str, project: Path, compilation: "Compilation") -> Self:
        contents = {os.path.relpath(project / path): file.content for path, file in compilation.bundle.files.items()}
        return cls(name, compilation.reading, contents, project, compilation.bundle)

    def diagnostics(self) -> list[dict[str, Any]]:
        """Each names its file as seen from the working directory."""
        return [
            found.as_data() | {"file": os.path.relpath(self.project / found.span.file) if self.project else self.name}
            for found in self.reading.diagnostics
        ]

    def print_diagnostics(self) -> None:
        for file, diagnostics in groupby(self.diagnostics(), itemgetter("file")):
            print_diagnostics(file, self.contents[file].decode(errors="replace"), diagnostics)


def is_locator(argument: str) -> bool:
    return argument != "-" and not argument.lower().endswith(_SUFFIXES)


def is_cases_file(name: str) -> bool:
    return name.lower().endswith(CASES_SUFFIXES)


def read_argument(argument: str, chosen_project: Path | None) -> SourceFile:
    """A YAML or JSON file, `-` for standard input, or the locator of a TOML flow."""
    if not is_locator(argument):
        return _read_file(Path(argument))
    project = find_project(chosen_project)
    return SourceFile.of_project(argument, project, read_locator(project, argument))


def read_found(file: Path, chosen_project: Path | None) -> SourceFile:
    """A file that was found in a folder. That may hold several projects, which no one `--project` could name."""
    around = next((folder.parent for folder in file.parents if folder.name == ".via"), None)
    # With no `./`, a TOML flow's path could be taken for `package/name`.
    argument = f"./{file}" if file.suffix == ".toml" and not file.is_absolute() else str(file)
    return read_argument(argument, chosen_project or around)


def read_files(paths: Iterable[Path]) -> list[SourceFile]:
    """A folder stands for the YAML and JSON files below it, and `-` for standard input."""
    sources: list[SourceFile] = []
    for path in paths:
        files = [file for file in _without_cases(sources_below(path)) if file.name != _TOML_FLOW]
        if path.is_dir() and not files:
            raise CommandError(f"{path} holds no .yaml, .yml or .json file.")
        sources += map(_read_file, files or [path])
    return sources


def read_all(arguments: Iterable[str], chosen_project: Path | None) -> Iterator[SourceFile]:
    """Files, locators and folders. A folder stands for the flows and agents below it, of both formats."""
    for argument in arguments:
        path = Path(argument)
        if files := _without_cases(sources_below(path)):
            yield from (read_found(file, chosen_project) for file in files)
        elif path.exists() and path.suffix.lower() != ".toml":
            yield from read_files([path])
        else:
            yield read_argument(argument, chosen_project)


def sources_below(path: Path) -> list[Path]:
    """The files of flows, agents and cases in a folder and its subfolders. There are none if it is no folder."""
    files = files_below(path) if path.is_dir() else []
    return [file for file in files if file.suffix.lower() in _SUFFIXES or file.name == _TOML_FLOW]


def _without_cases(files: list[Path]) -> list[Path]:
    return [file for file in files if not is_cases_file(file.name)]


def _read_file(file: Path) -> SourceFile:
    if is_cases_file(file.name):
        raise CommandError(f"{file} holds cases, not a flow. Give it to `sayso rehearse`.")
    name, content = "<stdin>" if str(file) == "-" else str(file), content_of(file)
    return SourceFile(name, read(content), {name: content})


def content_of(file: Path) -> bytes:
    from_stdin = str(file) == "-"
    try:
        with open(sys.stdin.fileno() if from_stdin else file, "rb", closefd=not from_stdin) as stream:
            # One byte past the limit is enough for the reader to refuse the file.
            return stream.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
