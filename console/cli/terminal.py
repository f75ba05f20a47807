"""Writing to the terminal, and collecting signals. Text from flows and logs is shown, never acted on."""

import json
import os
import signal
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import typer

# An object in the shape that the API gives it, also where a local run made it.
Json = dict[str, Any]


def say(text: str, colour: str | None = None) -> None:
    """Print to standard error, which leaves standard output to the result."""
    typer.echo(styled(harmless_lines(text), colour), err=True)


def show(text: str, colour: str | None = None) -> None:
    typer.echo(styled(harmless_lines(text), colour))


def show_json(data: object) -> None:
    typer.echo(json.dumps(data, indent=2))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print one line a row, never wrapped, so that `grep` and `awk` can read it."""
    cells = [[harmless(" ".join(str(cell).split())) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        typer.echo(styled(line.rstrip(), bold=number == 0))


def styled(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    """`typer.echo` takes the style out again where it does not write to a terminal."""
    is_plain = os.environ.get("NO_COLOR") or not (colour or bold)
    return text if is_plain else typer.style(text, fg=colour, bold=bold or None)


def harmless(text: str) -> str:
    """The text with nothing left in it that a terminal would act on."""
    return "".join(map(_shown, text))


def harmless_lines(text: str) -> str:
    return "\n".join(map(harmless, text.split("\n")))


def _shown(char: str) -> str:
    if char == "\t":
        return "    "
    return char if char.isprintable() or unicodedata.category(char) == "Zs" else "\ufffd"


def collect_signals(*numbers: signal.Signals) -> list[int]:
    """Return a list that grows as signals arrive. A handler that took a lock could wait for the code it interrupted."""
    received: list[int] = []
    for number in numbers:
        signal.signal(number, lambda arrived, _frame: received.append(arrived))
    return received
