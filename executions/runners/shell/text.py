"""Putting values into shell text so that they stay text."""

import re
from collections.abc import Sequence

from executions.runners.filling import Piece
from executions.runners.job import RefusalError
from executions.runners.shell.scanner import Quoting, quoting_of_holes
from executions.runners.shell.words import HOLE, UncertainPlaceError

_PLAIN = re.compile(r"[A-Za-z0-9_.,:/@+=%-]+")
_REFERENCES = {Quoting.BARE: '"${%s}"', Quoting.SINGLE: "'\"${%s}\"'", Quoting.DOUBLE: "${%s}"}


def shell_text(pieces: Sequence[Piece]) -> tuple[str, dict[str, str]]:
    """The script, and the variables in which its values travel."""
    outline = "".join(HOLE if _travels(piece) else piece.text for piece in pieces)
    values = [piece.text for piece in pieces if _travels(piece)]
    if not values:
        return outline, {}
    names = {value: f"SAYSO_VALUE_{number}" for number, value in enumerate(dict.fromkeys(values), start=1)}
    script, *rest = outline.split(HOLE)
    for value, quoting, text in zip(values, _quotings(outline), rest, strict=True):
        script += _REFERENCES[quoting] % names[value] + text
    return script, {name: value for value, name in names.items()}


def is_plain(value: str) -> bool:
    """Whether it goes into shell text as it is."""
    return bool(_PLAIN.fullmatch(value))


def _travels(piece: Piece) -> bool:
    return piece.is_value and not is_plain(piece.text)


def _quotings(outline: str) -> list[Quoting]:
    try:
        return quoting_of_holes(outline)
    except UncertainPlaceError as place:
        raise RefusalError(
            f"The script has a value {place}, where it might not stay text. Pass it in env and use that variable."
        ) from None
