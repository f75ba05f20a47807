"""Options that several commands take."""

from typing import Annotated

import typer

from console.cli.errors import CommandError

Inputs = Annotated[list[str] | None, typer.Option("--input", "-i", metavar="NAME=VALUE", help="An input. Repeatable.")]
Limit = Annotated[int, typer.Option(min=1, help="List at most this many.")]


def pair(option: str, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise CommandError(f"{option} takes NAME=VALUE, and got {text[:64]!r}.")
    return name, value


def given_inputs(texts: list[str] | None) -> dict[str, str]:
    inputs: dict[str, str] = {}
    for name, value in (pair("--input", text) for text in texts or ()):
        if inputs.setdefault(name, value) != value:
            raise CommandError(f"The input '{name}' is given twice, with different values.")
    return inputs
