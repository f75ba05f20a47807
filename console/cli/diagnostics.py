"""Showing a file's problems on the terminal, each under its source line."""

from collections.abc import Iterable, Mapping
from typing import Any

import typer

from console.cli.terminal import harmless, styled
from flows.spec.report import BOM, LINE_END

# Characters shown of a long line, and how many of them come before the problem.
_WINDOW = 120
_LEAD = 40
_COLOURS = {"error": "red", "warning": "yellow"}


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
