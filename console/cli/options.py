"""Options that several commands take, and the values that are piped to them."""

import codecs
import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from flows.base.errors import CommandError

Command = Callable[..., None]

Inputs = Annotated[list[str] | None, typer.Option("--input", "-i", metavar="NAME=VALUE", help="An input. Repeatable.")]
Fields = Annotated[
    list[str] | None, typer.Option("--field", metavar="NAME=VALUE", help="A field of an approval's form. Repeatable.")
]
Variables = Annotated[
    list[str] | None,
    typer.Option("--var", metavar="NAME=VALUE", help="A variable, or an environment's as ENV/NAME. Repeatable."),
]
Project = Annotated[
    Path | None,
    typer.Option("--project", metavar="DIR", help="A TOML flow's project. Default: the nearest folder with .via/."),
]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="List at most this many.")]
Version = Annotated[int | None, typer.Option(min=1, metavar="N", help="The flow's version. Default: the current one.")]
RequiredApproval = Annotated[
    str | None, typer.Option(metavar="WHO", help="Only steps that this role or group approves get it, as in group:sre.")
]
OnlyFlows = Annotated[
    list[str] | None, typer.Option("--flow", metavar="NAME", help="Only this flow gets it. Repeatable.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


def with_options(parameter: str, gather: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command the options of `gather` in place of one parameter, which gets what `gather` returns."""
    shared = inspect.signature(gather).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathering(**given: Any) -> None:
            given[parameter] = gather(**{name: given.pop(name) for name in shared})
            command(**given)

        # Typer makes a command's options from its signature.
        parameters = [
            each.replace(kind=each.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for each in (shared.values() if own.name == parameter else [own])
        ]
        gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gathering.__annotations__ = {each.name: each.annotation for each in parameters}
        return gathering

    return decorate


def named_values(option: str, texts: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise CommandError(f"{option} takes NAME=VALUE, and got {text[:64]!r}.")
        if values.setdefault(name, as_meant(value)) != as_meant(value):
            raise CommandError(f"{option} {name} is given twice, with different values.")
    return values


def as_meant(text: str) -> str:
    """Strip what `$(cat FILE)` or `source .env` leaves in an argument or a variable of a file saved on Windows."""
    return text.removeprefix("\ufeff").removesuffix("\r")


def piped_text() -> str:
    """All of standard input, or one line if it is a terminal."""
    return _decoded(sys.stdin.buffer.readline() if sys.stdin.isatty() else sys.stdin.buffer.read())


def piped_line() -> str:
    """The first line of standard input. Whoever writes it need not close the pipe."""
    data = sys.stdin.buffer.readline()
    # In UTF-16, the byte of a line feed may be half of any character.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data += sys.stdin.buffer.read()
    return _decoded(data).partition("\n")[0].rstrip("\r")


def _decoded(data: bytes) -> str:
    # Few commands read standard input.
    import webencodings

    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeError:
        raise CommandError("Standard input is not text in UTF-8. Encode other data first, as with `base64`.") from None
    return text
