"""What to say about an expression that cannot be parsed."""

from dataclasses import dataclass

from flows.language.expressions.tokens import Token
from flows.language.expressions.tree import as_literal
from flows.language.report import Code
from flows.language.wording import quoted

# How other languages spell the operators.
_OPERATORS = {
    "=": "==",
    "===": "==",
    "!==": "!=",
    "<>": "!=",
    "=>": ">=",
    "=<": "<=",
    "&": "&&",
    "and": "&&",
    "|": "||",
    "or": "||",
}


@dataclass
class ExpressionError(Exception):
    """`start` and `end` are offsets in the field's text; `replacement` mends that stretch."""

    message: str
    start: int
    end: int
    replacement: str | None = None
    code: Code = "bad-expression"


def unexpected(token: Token, expected: str) -> ExpressionError:
    message, replacement = _explain(token, expected)
    return ExpressionError(message, token.start, token.end, replacement)


def _explain(token: Token, expected: str) -> tuple[str, str | None]:
    text = token.text
    if token.kind == "end":
        return f"The expression ends where {expected} should follow.", None
    if operator := _OPERATORS.get(text.lower()):
        return f"{quoted(text)} is not an operator. Write `{operator}`.", operator
    if text == "in":
        return "`in` is not an operator. Compare each value, as in `a == 'x' || a == 'y'`, or use `contains`.", None
    if token.kind == "stray" and (explained := _explain_stray(text)):
        return explained
    return f"Expected {expected} here, not {quoted(text)}.", None


def _explain_stray(text: str) -> tuple[str, str | None] | None:
    if text in ("'", '"'):
        return f"This text is never closed. End it with {text}, and write a quote inside it twice.", None
    if text[0] in "\u2018\u2019\u201c\u201d":
        return "Curly quotes do not make text. Use straight ones.", as_literal(text[1:-1]) if text[1:] else None
    if text == "${{":
        return "`${{` cannot stand inside an expression. Close the one before with `}}`, or drop these braces.", None
    if any(char.isdigit() for char in text):
        return f"{quoted(text)} is not a number such as 12, -0.5 or 1e3. If it is text, quote it.", as_literal(text)
    if text in "+-*/%":
        return f"Expressions have no arithmetic, so {quoted(text)} means nothing here. Compute it in a step.", None
    if text == "}":
        return "An expression ends with two braces: `}}`.", None
    if text == "[":
        return (
            "Brackets only pick from JSON, as in `item['@type']` or `item[0]`, by a fixed key or a place from 0. "
            "Join the parts of a name with dots.",
            None,
        )
    return None
