"""Telling a field's expressions from its text by their words alone, so that a half-written one counts too."""

from collections.abc import Iterator
from typing import NamedTuple

from flows.spec.expressions.fields import CLOSE, OPEN
from flows.spec.expressions.tokens import Token, token_at


class Stretch(NamedTuple):
    # Without the braces.
    start: int
    end: int
    is_expression: bool


def stretches_of(text: str, *, is_condition: bool) -> Iterator[Stretch]:
    if is_condition:
        yield Stretch(0, len(text), is_expression=True)
        return
    offset = 0
    while (opening := text.find(OPEN, offset)) >= 0:
        yield Stretch(offset, opening, is_expression=False)
        inside = opening + len(OPEN)
        closing = token_at(text, inside)
        while closing.kind != "end" and closing.text != CLOSE:
            closing = token_at(text, closing.end)
        yield Stretch(inside, closing.start, is_expression=True)
        offset = closing.end
    yield Stretch(offset, len(text), is_expression=False)


def tokens_in(text: str, stretch: Stretch) -> Iterator[Token]:
    token = token_at(text, stretch.start)
    while token.start < stretch.end:
        yield token
        token = token_at(text, token.end)
