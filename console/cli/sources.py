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
from flows.spec.documents import CASES_SUFFIXES, MAX_SOURCE_BYTES, Reading
from flows.spec.yaml_format.reader import read

if TYPE_CHECKING:
    from flows.spec.toml_format.bundle import Bundle
    from flows.spec.toml_format.reader import Compilation

_SUFFIXES = (".yaml", ".yml", ".json")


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


def read_files(paths: Iterable[Path]) -> list[SourceFile]:
    """A folder stands for the YAML and JSON files in it, and `-` for standard input."""
    return [_read_file(file) for path in paths for file in _meant_by(path)]


def read_all(arguments: Iterable[str], chosen_project: Path | None) -> Iterator[SourceFile]:
    """Files, folders and locators. A folder stands for its YAML and JSON files, and for its `flow.toml`."""
    for argument in arguments:
        path = Path(argument)
        if (path / "flow.toml").is_file():
            yield read_argument(f"{argument}/flow.toml", chosen_project)
            yield from map(_read_file, _files_in(path))
        elif path.exists() and path.suffix.lower() != ".toml":
            yield from read_files([path])
        else:
            yield read_argument(argument, chosen_project)


def _meant_by(path: Path) -> list[Path]:
    files = _files_in(path) if path.is_dir() else [path]
    if not files:
        raise CommandError(f"{path} holds no .yaml, .yml or .json file.")
    return files


def _files_in(folder: Path) -> list[Path]:
    return [file for file in yaml_and_json_in(folder) if not is_cases_file(file.name)]


def yaml_and_json_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in _SUFFIXES and file.is_file())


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
