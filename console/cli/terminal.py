"""Writing to the terminal. Text from flows and logs is shown, never acted on."""

import json
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from console.cli.diagnostics import harmless

JsonFlag = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


def say(text: str, colour: str | None = None) -> None:
    """To standard error, which leaves standard output to the result."""
    typer.secho(_harmless_lines(text), fg=colour, err=True)


def show(text: str) -> None:
    typer.echo(_harmless_lines(text))


def show_json(data: object) -> None:
    typer.echo(json.dumps(data, indent=2))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[harmless(" ".join(str(cell).split())) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        typer.secho(line.rstrip(), bold=number == 0)


def _harmless_lines(text: str) -> str:
    return "\n".join(map(harmless, text.split("\n")))
