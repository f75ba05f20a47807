"""Filling in a template while keeping the flow's own text apart from the values."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from executions.worker.programs.job import RefusalError
from flows.language.expressions.evaluation import EvaluationError, Scope, as_text, check_together, evaluate, render
from flows.language.expressions.tree import Template
from flows.language.program import starts_path
from flows.language.text import is_storable

FLOW = "/flow"

# Not `/flows`, `/flow-2` or `/flow.txt`; but a full stop may end a sentence of a prompt.
_FLOW_NAME = re.compile(r"/flow(?![\w-]|\.+[\w-])")
_CONTEXT_CHARACTERS = 16


class Piece(Struct, frozen=True):
    text: str
    is_value: bool


def fill(template: Template, scope: Scope, flow_dir: str) -> list[Piece]:
    """Fill in a template.

    Where the step's folder is not at /flow, each `/flow` that starts a path is one more value.
    """
    whole = _checked_text(template, scope)
    pieces: list[Piece] = []
    start = 0
    for part in template.parts:
        text = part if isinstance(part, str) else as_text(evaluate(part, scope))
        if isinstance(part, str) and flow_dir != FLOW:
            pieces += _relocated(whole, start, start + len(text), flow_dir)
        else:
            pieces.append(Piece(text, is_value=not isinstance(part, str)))
        start += len(text)
    return pieces


def joined(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def check_size(templates: Iterable[Template], scope: Scope) -> None:
    try:
        check_together(templates, scope)
    except EvaluationError as error:
        raise RefusalError(str(error)) from error


def _checked_text(template: Template, scope: Scope) -> str:
    try:
        text = render(template, scope)
    except EvaluationError as error:
        raise RefusalError(str(error)) from error
    if not is_storable(text):
        raise RefusalError("A template holds a NUL or invalid Unicode, which no program can be given.")
    return text


def _relocated(whole: str, start: int, end: int, flow_dir: str) -> Iterator[Piece]:
    """Split `whole[start:end]`. The values around it count in telling where a path starts and ends."""
    for found in _FLOW_NAME.finditer(whole, start, end + _CONTEXT_CHARACTERS):
        if found.end() <= end and starts_path(whole, found.start()):
            yield Piece(whole[start : found.start()], is_value=False)
            yield Piece(flow_dir, is_value=True)
            start = found.end()
    yield Piece(whole[start:end], is_value=False)
