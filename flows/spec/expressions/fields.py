"""Parsing the two kinds of field that hold expressions: conditions and templates."""

import re
from functools import lru_cache

from flows.spec.expressions.mistakes import ExpressionError, unexpected
from flows.spec.expressions.parser import parse_expression
from flows.spec.expressions.tree import Condition, Expression, Template

OPEN, CLOSE = "${{", "}}"
# Of one template or condition.
MAX_FIELD_BYTES = 16 * 1024

# An expression in braces, with any quotes that were put round it to make it text.
_BRACED = re.compile(r"""(['"]?)\$\{\{((?:(?!\$\{\{|\}\}).)*+)\}\}\1""", re.DOTALL)
# An editor has the same flow read after every few keys, with all its fields but one unchanged.
_REMEMBERED = 512


@lru_cache(_REMEMBERED)
def parse_template(source: str) -> tuple[Template, tuple[ExpressionError, ...]]:
    """The template as far as it parses, and a mistake for each expression that does not."""
    parts: list[str | Expression] = []
    mistakes = []
    offset = 0
    while (opening := source.find(OPEN, offset)) >= 0:
        parts.append(source[offset:opening])
        try:
            expression, offset = _braced_expression(source, opening)
            parts.append(expression)
        except ExpressionError as mistake:
            mistakes.append(mistake)
            closing = source.find(CLOSE, mistake.start)
            offset = len(source) if closing < 0 else closing + len(CLOSE)
    parts.append(source[offset:])
    return Template(source, tuple(part for part in parts if part != "")), tuple(mistakes)


@lru_cache(_REMEMBERED)
def parse_condition(source: str) -> Condition:
    """One expression, bare or in one pair of braces. Raises ExpressionError."""
    if source.lstrip().startswith(OPEN):
        expression, end = _braced_expression(source, source.index(OPEN))
        if source[end:].strip():
            raise _text_around_braces(source)
    elif _BRACED.search(source):
        raise _text_around_braces(source)
    else:
        expression = _bare_expression(source)
    return Condition(source, expression)


def _bare_expression(source: str) -> Expression:
    expression, following = parse_expression(source, 0)
    if following.kind != "end":
        raise unexpected(following, "an operator")
    return expression


def _braced_expression(source: str, opening: int) -> tuple[Expression, int]:
    inside = opening + len(OPEN)
    if source.find("}", inside) < 0:
        message = "This `${{` is never closed. End it with `}}`, or write `${{ '${{' }}` for the characters themselves."
        raise ExpressionError(message, opening, inside)
    expression, following = parse_expression(source, inside)
    if following.text != CLOSE:
        raise unexpected(following, "an operator or `}}`")
    return expression, following.end


def _text_around_braces(source: str) -> ExpressionError:
    message = (
        "With text around `${{ }}`, a condition is a piece of text and tests nothing. "
        "Write one expression, with no braces or all of it inside one pair."
    )
    return ExpressionError(message, 0, len(source), _without_braces(source))


def _without_braces(source: str) -> str | None:
    """The same condition as one bare expression, if dropping the braces makes one."""

    def unbraced(match: re.Match[str]) -> str:
        inside = match[2].strip()
        return inside if re.fullmatch(r"[\w.-]+", inside) else f"({inside})"

    bare = _BRACED.sub(unbraced, source)
    try:
        _bare_expression(bare)
    except ExpressionError:
        return None
    return None if OPEN in bare else bare
