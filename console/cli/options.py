"""Options that several commands take."""

from typing import Annotated

import typer

from console.cli.errors import CommandError

Inputs = Annotated[list[str] | None, typer.Option("--input", "-i", metavar="NAME=VALUE", help="An input. Repeatable.")]
Fields = Annotated[
    list[str] | None, typer.Option("--field", metavar="NAME=VALUE", help="A field of an approval's form. Repeatable.")
]
Limit = Annotated[int, typer.Option(min=1, help="List at most this many.")]


def named_values(option: str, texts: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise CommandError(f"{option} takes NAME=VALUE, and got {text[:64]!r}.")
        if values.setdefault(name, value) != value:
            raise CommandError(f"{option} {name} is given twice, with different values.")
    return values
