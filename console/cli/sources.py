"""Reading the flows and agents that a command is given."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from console.cli.diagnostics import print_diagnostics
from console.cli.errors import CommandError
from flows.spec.documents import MAX_SOURCE_BYTES, Document, Reading
from flows.spec.yaml_format.reader import read

_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class SourceFile:
    name: str
    content: bytes
    reading: Reading

    def print_diagnostics(self) -> None:
        diagnostics = [found.as_data() for found in self.reading.diagnostics]
        print_diagnostics(self.name, self.content.decode(errors="replace"), diagnostics)


def read_files(paths: Iterable[Path]) -> list[SourceFile]:
    """A folder stands for the YAML and JSON files in it, and `-` for standard input."""
    return [_read_file(file) for path in paths for file in (_files_in(path) if path.is_dir() else [path])]


def valid_documents(files: list[SourceFile]) -> list[Document]:
    """Every document, each after those that it names. Shows all problems, and refuses if one is an error."""
    for file in files:
        file.print_diagnostics()
    if broken := [file.name for file in files if not file.reading.valid]:
        raise CommandError(f"Not valid: {', '.join(broken)}. Nothing was done.")
    by_name: dict[tuple[str, str], Document] = {}
    for document in (document for file in files for document in file.reading.documents):
        name = document.metadata["name"]
        if by_name.setdefault((document.kind, name), document).source != document.source:
            raise CommandError(f"The {document.kind.lower()} '{name}' is defined twice, differently.")
    ordered: list[Document] = []
    while by_name:
        _move_with_references(next(iter(by_name)), by_name, ordered)
    return ordered


def _move_with_references(key: tuple[str, str], left: dict[tuple[str, str], Document], ordered: list[Document]) -> None:
    if document := left.pop(key, None):
        for reference in document.references:
            _move_with_references((reference.kind, reference.name), left, ordered)
        ordered.append(document)


def _files_in(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in _SUFFIXES and file.is_file())
    if not files:
        raise CommandError(f"{folder} holds no .yaml, .yml or .json file.")
    return files


def _read_file(file: Path) -> SourceFile:
    from_stdin = str(file) == "-"
    try:
        with open(sys.stdin.fileno() if from_stdin else file, "rb", closefd=not from_stdin) as stream:
            # One byte past the limit is enough for the reader to refuse the file.
            content = stream.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
    return SourceFile("<stdin>" if from_stdin else str(file), content, read(content))
