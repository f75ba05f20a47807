"""Collecting the problems of one source file. Readers work in offsets; lines and columns are made here."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, NoReturn, Protocol

from flows.language.diagnostics import Diagnostic, Fix, Span

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n?|\n")
MAX_DIAGNOSTICS = 1000

Severity = Literal["error", "warning"]
Code = Literal[
    # The file
    "not-utf-8",
    "bad-character",
    "no-document",
    "too-large",
    "too-deep",
    # Syntax
    "syntax",
    "indentation",
    "needs-quotes",
    "curly-quotes",
    "cut-by-comment",
    "bad-alias",
    "duplicate-key",
    # Fields
    "unknown-field",
    "missing-field",
    "conflicting-fields",
    "unsupported",
    "no-effect",
    "wrong-type",
    "bad-name",
    "bad-choice",
    "out-of-range",
    "too-long",
    "duplicate-name",
    # Steps
    "unknown-step",
    "cycle",
    "calls-itself",
    "skippable-approval",
    "bad-command",
    "bad-mount",
    "bad-path",
    "bad-requirement",
    "bad-pattern",
    "bad-url",
    "bad-schema",
    "unknown-tool",
    # Triggers
    "bad-cron",
    "bad-timezone",
    # Expressions
    "bad-expression",
    "unknown-name",
    "not-a-dependency",
    "misplaced-secret",
    "always-null",
    "unknown-state",
    # Flows of several files
    "bad-locator",
    "bad-binding",
    "bad-call",
    "bad-placeholder",
    "bad-gate",
    "unordered-restarts",
]


class Place(Protocol):
    """A stretch of the source, in code points from its very beginning."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Range(NamedTuple):
    start: int
    end: int


FILE_START = Range(0, 0)


class ReadingStoppedError(Exception):
    """The file is past a limit. The report says which, and nothing more of the file is read."""


class Report:
    def __init__(self, source: str, file: str = "") -> None:
        self.source = source
        self.file = file
        self.error_count = 0
        self._added = 0
        # An ordered set: text that aliases repeat is checked many times and reported once.
        self._found: dict[Diagnostic, None] = {}

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(sorted(self._found, key=lambda diagnostic: diagnostic.span))

    def error(self, code: Code, message: str, place: Place, fix: Fix | None = None) -> None:
        self.add("error", code, message, place, fix)

    def warning(self, code: Code, message: str, place: Place, fix: Fix | None = None) -> None:
        self.add("warning", code, message, place, fix)

    def missing(self, field: str, message: str, place: Place) -> None:
        self._keep(Diagnostic("error", "missing-field", message, self.span(place), missing_field=field), place)

    def add(self, severity: Severity, code: Code, message: str, place: Place, fix: Fix | None = None) -> None:
        self._keep(Diagnostic(severity, code, message, self.span(place), fix), place)

    def stop(self, code: Code, message: str, place: Place) -> NoReturn:
        self._found[Diagnostic("error", code, message, self.span(place))] = None
        raise ReadingStoppedError

    def fix(self, title: str, place: Place, text: str) -> Fix:
        return Fix(title, self.span(place), text)

    def span(self, place: Place) -> Span:
        return Span(*self._position(place.start), *self._position(place.end), file=self.file)

    def line_number(self, offset: int) -> int:
        return max(bisect_right(self._line_starts, offset), 1)

    def line_at(self, offset: int) -> Range:
        """The line that holds the offset, without its line end."""
        number = self.line_number(offset)
        start = self._line_starts[number - 1]
        if number == len(self._line_starts):
            return Range(start, len(self.source))
        following = self._line_starts[number]
        return Range(start, following - (2 if self.source.endswith("\r\n", start, following) else 1))

    def offset(self, line: int, column: int) -> int:
        """Convert a position to an offset. A position past the end of its line, or of the file, stands for that end."""
        if line > len(self._line_starts):
            return len(self.source)
        start, end = self.line_at(self._line_starts[line - 1])
        return min(start + column - 1, end)

    def _keep(self, diagnostic: Diagnostic, place: Place) -> None:
        self._added += 1
        if self._added > MAX_DIAGNOSTICS:
            self.stop("too-large", f"Reading stops after {MAX_DIAGNOSTICS:,} problems. Mend those first.", place)
        self.error_count += diagnostic.severity == "error"
        self._found[diagnostic] = None

    def _position(self, offset: int) -> tuple[int, int]:
        line = self.line_number(offset)
        return line, max(offset - self._line_starts[line - 1], 0) + 1

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        return line_starts(self.source)


def line_starts(source: str) -> Sequence[int]:
    """Where each line starts, packed, since a file may have millions. The first starts after any byte order mark."""
    starts = array("I", [len(BOM) if source.startswith(BOM) else 0])
    starts.extend(map(re.Match.end, LINE_END.finditer(source)))
    return starts
