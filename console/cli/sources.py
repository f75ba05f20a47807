"""Finding and reading the flows and agents that a command is given, and showing their problems on the terminal."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import typer

from console.cli.project import find_project, read_locator
from console.cli.terminal import harmless, styled
from flows.base.errors import CommandError
from flows.language.bundle import Bundle
from flows.language.documents import CASES_SUFFIXES, MAX_SOURCE_BYTES, Document, Reading
from flows.language.names import RUNS_FOLDER, VIA_FOLDER
from flows.language.own_files import Files, is_left_out, with_own_files
from flows.language.plan import Plan
from flows.language.project import ProjectFolder, unreadable
from flows.language.report import BOM, LINE_END
from flows.language.yaml_format.reader import read

_SUFFIXES = (".yaml", ".yml", ".json")
_TOML_FLOW = "flow.toml"

# Characters shown of a long line, and how many of them come before the problem.
_WINDOW = 120
_LEAD = 40
_COLOURS = {"error": "red", "warning": "yellow"}

if TYPE_CHECKING:
    from flows.language.toml_format.reader import Compilation


@dataclass(frozen=True)
class SourceFile:
    """A YAML or JSON file, or a TOML flow with the files that it reaches."""

    name: str
    reading: Reading
    # The files' contents, by the names that they are shown under.
    contents: Mapping[str, bytes]
    project: Path | None = None
    bundle: Bundle | None = None
    # For a YAML file, the own files of each of its documents.
    own_files: Sequence[Files] = ()

    @classmethod
    def of_project(cls, name: str, project: Path, compilation: "Compilation") -> Self:
        contents = {os.path.relpath(project / path): file.content for path, file in compilation.bundle.files.items()}
        return cls(name, compilation.reading, contents, project, compilation.bundle)

    @property
    def path(self) -> Path:
        """The flow's own file. For standard input, no file is there."""
        return self.project / self.bundle.entry if self.project and self.bundle else Path(self.name)

    def diagnostics(self) -> list[dict[str, Any]]:
        """The diagnostics, each naming its file as seen from the working directory."""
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
    """Read a YAML or JSON file, `-` for standard input, or the locator of a TOML flow."""
    if not is_locator(argument):
        return _read_file(Path(argument))
    project = find_project(chosen_project)
    return SourceFile.of_project(argument, project, read_locator(project, argument))


def read_found(file: Path, chosen_project: Path | None) -> SourceFile:
    """Read a file found in a folder. The folder may hold several projects, which no one `--project` could name."""
    around = next((folder.parent for folder in file.parents if folder.name == VIA_FOLDER), None)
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
        sources += without_own_files(map(_read_file, files or [path]))
    return sources


def read_all(arguments: Iterable[str], chosen_project: Path | None) -> Iterator[SourceFile]:
    """Read files, locators and folders. A folder stands for the flows and agents below it, of both formats."""
    for argument in arguments:
        path = Path(argument)
        if files := _without_cases(sources_below(path)):
            yield from without_own_files(read_found(file, chosen_project) for file in files)
        elif path.exists() and path.suffix.lower() != ".toml":
            yield from read_files([path])
        else:
            yield read_argument(argument, chosen_project)


def sources_below(path: Path) -> list[Path]:
    """The files of flows, agents and cases in a folder and its subfolders. There are none if it is no folder."""
    files = files_below(path) if path.is_dir() else []
    return [file for file in files if file.suffix.lower() in _SUFFIXES or file.name == _TOML_FLOW]


def without_own_files(found: Iterable[SourceFile]) -> list[SourceFile]:
    """Of a folder's files, leave out the YAML and JSON that only travels with one of its flows."""
    sources = list(found)
    own = {Path(source.name).parent / path for source in sources for files in source.own_files for path in files}
    return [source for source in sources if source.reading.valid or Path(source.name) not in own]


def _without_cases(files: list[Path]) -> list[Path]:
    return [file for file in files if not is_cases_file(file.name)]


def _read_file(file: Path) -> SourceFile:
    if is_cases_file(file.name):
        raise CommandError(f"{file} holds cases, not a flow. Give it to `sayso rehearse`.")
    name, content = "<stdin>" if str(file) == "-" else str(file), content_of(file)
    reading, own_files = with_own_files(read(content), _FlowFolder(file.parent))
    return SourceFile(name, reading, {name: content}, own_files=own_files)


class _FlowFolder(ProjectFolder):
    def paths_in(self, folder: str) -> Iterator[str]:
        """What git ignores, such as a file of passwords, stays behind, unless that is the whole folder."""
        if self.mode_of(folder) is None:
            return
        waiting, asks_git = [self.path / folder], not _ignored(self.path / folder, ["."])
        while waiting:
            inside = waiting.pop()
            try:
                entries = {f"./{each.name}": each for each in sorted(inside.iterdir()) if not is_left_out(each.name)}
            except OSError as error:
                raise unreadable(str(inside.relative_to(self.path)), error) from error
            ignored = _ignored(inside, list(entries)) if asks_git else set()
            for entry in (entry for name, entry in entries.items() if name not in ignored):
                if entry.is_dir() and not entry.is_symlink():
                    waiting.append(entry)
                else:
                    yield str(entry.relative_to(self.path))


def content_of(file: Path) -> bytes:
    from_stdin = str(file) == "-"
    try:
        with open(sys.stdin.fileno() if from_stdin else file, "rb", closefd=not from_stdin) as stream:
            # One byte past the limit is enough for the reader to refuse the file.
            return stream.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from error


def files_below(top: Path) -> list[Path]:
    """List files, except hidden ones and those in folders that git ignores. `.via/` is read, without its `runs/`."""
    # Whoever names an ignored folder means all of it.
    asks_git = (top / ".git").exists() or not _ignored(top, ["."])
    files, folders, seen = [], deque([top]), {top.resolve()}
    while folders:
        folder = folders.popleft()
        entries = sorted(entry for entry in folder.iterdir() if not _is_hidden(entry))
        files += [entry for entry in entries if entry.is_file()]
        inner = [entry for entry in entries if entry.is_dir()]
        ignored = _ignored(folder, [f"./{each.name}" for each in inner]) if asks_git else set()
        for each in inner:
            # A link may lead in a circle.
            if f"./{each.name}" not in ignored and each.resolve() not in seen:
                seen.add(each.resolve())
                folders.append(each)
    return sorted(files)


def is_in_work_tree(folder: Path) -> bool:
    return any((above / ".git").exists() for above in (folder, *folder.parents))


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # A step of an earlier run may have edited the repository's settings, and this one names a program to start.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, check=False)
    except FileNotFoundError as error:
        raise CommandError("Only git can tell which files of a git work tree are ignored. Install it.") from error


def _is_hidden(path: Path) -> bool:
    return (path.name.startswith(".") and path.name != VIA_FOLDER) or path.match(RUNS_FOLDER)


def _ignored(folder: Path, names: list[str]) -> set[str]:
    if not (names and is_in_work_tree(folder.resolve())):
        return set()
    answer = git(folder, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(names)))
    # git exits with 1 if it ignores none of them.
    if answer.returncode > 1:
        raise CommandError(f"git cannot tell what it ignores in {folder}: {os.fsdecode(answer.stderr).strip()}")
    return set(filter(None, os.fsdecode(answer.stdout).split("\0")))


def to_save(files: list[SourceFile]) -> list[tuple[Document, str | Bundle]]:
    """The valid documents, each with what a version of it holds."""
    documents = valid_documents(files)
    bundles = {
        id(document): Bundle("", own, source=document.source) if own else file.bundle
        for file in files
        for document, own in zip_longest(file.reading.documents, file.own_files)
    }
    return [(document, bundles[id(document)] or document.source) for document in documents]


def valid_documents(files: list[SourceFile]) -> list[Document]:
    """Every document, each after those that it names. Shows all problems, and refuses if one is an error."""
    for file in files:
        file.print_diagnostics()
    if broken := [file.name for file in files if not file.reading.valid]:
        raise CommandError(f"Not valid: {', '.join(broken)}. Nothing was done.")
    by_name: dict[tuple[str, str], Document] = {}
    for document in (document for file in files for document in file.reading.documents):
        name = document.metadata["name"]
        first = by_name.setdefault((document.kind, name), document)
        if (first.source, _files_digest(first)) != (document.source, _files_digest(document)):
            raise CommandError(f"The {document.kind.lower()} '{name}' is defined twice, differently.")
    ordered: list[Document] = []
    while by_name:
        _move_with_references(next(iter(by_name)), by_name, ordered)
    return ordered


def _files_digest(document: Document) -> str:
    return document.compiled.files_digest if isinstance(document.compiled, Plan) else ""


def main_plan(file: SourceFile) -> Plan:
    """The plan of the flow that no other in the file calls. The file must be valid."""
    flows = [document for document in file.reading.documents if document.kind == "Flow"]
    called = {reference.name for flow in flows for reference in flow.references if reference.kind == "Flow"}
    names: list[str] = [flow.metadata["name"] for flow in flows]
    roots = [name for name in names if name not in called] or names[:1]
    if not roots:
        raise CommandError(f"{file.name} holds no flow. Load agents with --with.")
    if len(roots) > 1:
        raise CommandError(
            f"{file.name} holds several flows that could run: {', '.join(roots)}. Give each its own file."
        )
    plan = flows[names.index(roots[0])].compiled
    assert isinstance(plan, Plan)
    return plan


def _move_with_references(key: tuple[str, str], left: dict[tuple[str, str], Document], ordered: list[Document]) -> None:
    if document := left.pop(key, None):
        for reference in document.references:
            _move_with_references((reference.kind, reference.name), left, ordered)
        ordered.append(document)


def print_diagnostics(file: str, source: str, diagnostics: Iterable[Mapping[str, Any]]) -> None:
    """Write a report to standard error for each diagnostic, given in the shape of `Diagnostic.as_data`."""
    lines = LINE_END.split(source.removeprefix(BOM))
    for diagnostic in diagnostics:
        typer.echo("\n".join(_report(file, lines, diagnostic)) + "\n", err=True)


def _report(file: str, lines: list[str], diagnostic: Mapping[str, Any]) -> list[str]:
    # Imported here, so that a file with no problem does not wait for it.
    from rich.cells import cell_len

    severity, number, column = diagnostic["severity"], diagnostic["line"], diagnostic["column"]
    colour = _COLOURS.get(severity)
    place = styled(harmless(f"{file}:{number}:{column}:"), bold=True)
    label = styled(harmless(f"{severity}[{diagnostic['code']}]:"), colour, bold=True)
    report = [f"{place} {label} {harmless(diagnostic['message'])}"]
    if 1 <= number <= len(lines) and (line := lines[number - 1]):
        end = diagnostic["end_column"] - 1 if diagnostic["end_line"] == number else len(line)
        before, marked, after = _excerpt(line, column - 1, end)
        underline = styled("^" * max(cell_len(marked), 1), colour, bold=True)
        report.append(f" {number} | {before}{marked}{after}")
        report.append(f" {' ' * len(str(number))} | {' ' * cell_len(before)}{underline}")
    return report


def _excerpt(line: str, start: int, end: int) -> tuple[str, str, str]:
    """What to show before, of and after the marked stretch."""
    first = max(min(start - _LEAD, len(line) - _WINDOW), 0)
    last = first + _WINDOW
    end = max(min(end, last), start)
    before = ("…" if first else "") + line[first:start]
    after = line[end:last] + ("…" if last < len(line) else "")
    return harmless(before), harmless(line[start:end]), harmless(after)
