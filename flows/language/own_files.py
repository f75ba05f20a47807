"""Gathering the files that a YAML flow lists under `spec.files`, and checking its steps against them."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Protocol

import webencodings

from flows.language.diagnostics import Diagnostic
from flows.language.documents import Document, FileUse, Reading
from flows.language.plan import Plan, RunStep, Step
from flows.language.program import is_within
from flows.language.project import File, ProjectError, is_canonical
from flows.language.python import DependencyError, Python, requirements_in
from flows.language.report import BOM, Code, Severity
from flows.language.shebang import SHELLS
from flows.language.suggestions import nearest
from flows.language.wording import did_you_mean, quoted

# As base64, this much still fits in one request.
MAX_BYTES = 8 * 1024 * 1024
MAX_FILES = 1000
# For all the flows in one source, each of which may list the same files again.
MAX_BYTES_TOGETHER, MAX_FILES_TOGETHER = 8 * MAX_BYTES, 10 * MAX_FILES

_LEFT_OUT = ("__pycache__", "node_modules")
_FOR_A_SHELL = re.compile(rf"#![^\n]*?[/ ](?:{'|'.join(SHELLS)})\b")

Files = Mapping[str, File]


class Folder(Protocol):
    """What lies beside a flow, on a disk or in a request. Both methods may raise ProjectError."""

    def read(self, path: str) -> File | None: ...

    def paths_in(self, folder: str) -> Iterable[str]:
        """The paths of the files below a folder."""


def with_own_files(reading: Reading, folder: Folder) -> tuple[Reading, list[Files]]:
    """Finish a reading, which knows only the flows' text. Also returns each document's files."""
    gatherings, size, count = [], 0, 0
    for document in reading.documents:
        gathering = _Gathering(document, folder, has_room=size < MAX_BYTES_TOGETHER and count < MAX_FILES_TOGETHER)
        gatherings.append(gathering)
        size, count = size + gathering.size, count + len(gathering.files)
    problems = dict.fromkeys([*reading.diagnostics, *(found for each in gatherings for found in each.problems)])
    whole = Reading(tuple(each.document for each in gatherings), tuple(sorted(problems, key=lambda found: found.span)))
    return whole, [each.files for each in gatherings]


def is_left_out(name: str) -> bool:
    """Whether a listed folder goes without a file or a folder of this name, such as `.env`."""
    return name.startswith(".") or name in _LEFT_OUT


class _Gathering:
    def __init__(self, document: Document, folder: Folder, *, has_room: bool) -> None:
        self.document = document
        self.files: dict[str, File] = {}
        self.problems: list[Diagnostic] = []
        self._folder, self.size = folder, 0
        # Many steps may run one large script.
        self._needs_in = cache(self._read_needs)
        listed = [use for use in document.file_uses if use.role == "listed"]
        if not listed:
            return
        if not has_room:
            message = f"The flows above have {MAX_FILES_TOGETHER:,} files, or 64 MiB. Move this flow to another file."
            self._report("error", "too-large", message, listed[0])
        for use in listed if has_room else ():
            self._gather(use)
            if self._is_over_limit:
                break
        plan = document.compiled
        # With files missing, each use of one would only repeat that.
        if not self.problems:
            for use in document.file_uses:
                self._check(use)
            self._check_scripts()
        if isinstance(plan, Plan) and not self._has_error:
            plan = replace(plan, steps=tuple(map(self._with_dependencies, plan.steps)), files_digest=self._digest())
        self.document = replace(document, compiled=None if self._has_error else plan, files=tuple(sorted(self.files)))

    @property
    def _has_error(self) -> bool:
        return any(found.severity == "error" for found in self.problems)

    @property
    def _is_over_limit(self) -> bool:
        return self.size > MAX_BYTES or len(self.files) > MAX_FILES

    def _gather(self, listed: FileUse) -> None:
        is_found = False
        try:
            for path, file in self._files_at(listed.path):
                is_found = True
                self.size += 0 if path in self.files else len(file.content)
                self.files[path] = file
                if self._is_over_limit:
                    message = f"A flow's files may number {MAX_FILES:,} and take 8 MiB. Put large ones in a drive."
                    return self._report("error", "too-large", message, listed)
        except ProjectError as error:
            return self._report("error", "bad-path", str(error), listed)
        if not is_found:
            message = f"No file came with the flow at {quoted(listed.path)}. Put one there, or take this off the list."
            self._report("error", "bad-path", message, listed)
        return None

    def _files_at(self, top: str) -> Iterator[tuple[str, File]]:
        if file := self._folder.read(top):
            yield top, file
            return
        for path in self._folder.paths_in(top):
            if any(map(is_left_out, path.removeprefix(f"{top}/").split("/"))):
                continue
            if not is_canonical(path):
                raise ProjectError(f"{quoted(path)} is not a plain path. Rename the file.")
            if file := self._folder.read(path):
                yield path, file

    def _check(self, use: FileUse) -> None:
        file = self.files.get(use.path)
        may_be_folder = use.role in ("listed", "mentioned", "handed")
        if file is None and not (may_be_folder and any(is_within(path, use.path) for path in self.files)):
            advice = did_you_mean(nearest(use.path, self.files), "Add it, under a path that `spec.files` lists.")
            message = f"{quoted(use.path)} is not among the flow's files. {advice}"
            self._report("warning" if use.role == "mentioned" else "error", "bad-path", message, use)
        elif file and use.role == "command" and not file.executable:
            message = f"{quoted(use.path)} is not executable. Use `chmod +x`, or Executable in the editor's Files tab."
            self._report("error", "bad-command", message, use)

    def _check_scripts(self) -> None:
        """A shell takes what Windows adds to a file for part of a command, and the kernel for part of a `#!` line."""
        uses = self.document.file_uses
        roles = {(use.role, use.path) for use in uses}
        for path, file in self.files.items():
            text, encoding = webencodings.decode(file.content, "utf-8")
            is_started = ("command", path) in roles and text.startswith("#!")
            is_strict = is_started or path.endswith(".sh") or _FOR_A_SHELL.match(text)
            if encoding.name != "utf-8" and (is_strict or ("python", path) in roles):
                problem = "is in UTF-16, so it cannot run. Save it as UTF-8."
            elif is_strict and file.content.startswith(BOM.encode()):
                problem = "starts with a byte order mark, so it cannot run. Save it as UTF-8 without one."
            elif is_strict and text.partition("\n")[0].endswith("\r"):
                problem = "has CRLF line ends, so it cannot run. Save it with LF, as `eol=lf` in `.gitattributes` does."
            else:
                continue
            listed = next(use for use in uses if use.role == "listed" and is_within(path, use.path))
            self._report("error", "bad-command", f"{quoted(path)} {problem}", listed)

    def _with_dependencies(self, step: Step) -> Step:
        if not (isinstance(step, RunStep) and (python := step.program.python)):
            return step
        for use in self.document.file_uses:
            if use.step == step.id and use.role in ("python", "requirements"):
                python = self._needing(python, use)
        return replace(step, program=replace(step.program, python=python))

    def _needing(self, python: Python, use: FileUse) -> Python:
        try:
            if isinstance(needs := self._needs_in(use.role, use.path), DependencyError):
                raise needs
            return replace(python.requiring(needs.requirements), versions=needs.versions or python.versions)
        except DependencyError as error:
            self._report("error", "bad-requirement", f"In {quoted(use.path)}: {error}", use)
            return python

    def _read_needs(self, role: str, path: str) -> Python | DependencyError:
        text = webencodings.decode(self.files[path].content, "utf-8")[0]
        try:
            return Python().with_header_of(text) if role == "python" else Python().requiring(requirements_in(text))
        except DependencyError as error:
            return error

    def _digest(self) -> str:
        """It is stored, in backtests' notes and in requests, so it must be the same in every release."""
        whole = hashlib.sha256()
        for path, file in sorted(self.files.items()):
            whole.update(f"{path}\0{file.executable:d}\0{len(file.content)}\0".encode() + file.content)
        return f"sha256:{whole.hexdigest()}"

    def _report(self, severity: Severity, code: Code, message: str, use: FileUse) -> None:
        self.problems.append(Diagnostic(severity, code, message, use.span))
