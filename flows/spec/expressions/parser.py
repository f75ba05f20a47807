"""Parsing one expression, by recursive descent.

either     = both ("||" both)*
both       = comparison ("&&" comparison)*
comparison = operand (("==" | "!=" | "<" | "<=" | ">" | ">=") operand)?
operand    = "!" operand | "(" either ")" | "contains" "(" either "," either ")" | name | literal
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, cast, get_args

from flows.spec.expressions.mistakes import ExpressionError, unexpected
from flows.spec.expressions.tokens import Token, token_at
from flows.spec.expressions.tree import (
    Comparison,
    ComparisonOperator,
    Constant,
    Contains,
    Expression,
    Logic,
    Name,
    Not,
    Value,
)
from flows.spec.suggestions import nearest
from flows.spec.wording import quoted

MAX_NESTING = 64
KEYWORDS: dict[str, Value] = {"true": True, "false": False, "null": None}

_COMPARISONS = get_args(ComparisonOperator)


def parse_expression(source: str, offset: int) -> tuple[Expression, Token]:
    """The expression that starts at the offset, and the first token that is no part of it."""
    parser = _Parser(source, offset)
    return parser.either(), parser.token


class _Parser:
    def __init__(self, source: str, offset: int) -> None:
        self.source = source
        self.token = token_at(source, offset)
        self.depth = 0

    def either(self) -> Expression:
        return self._run_of("||", self._both)

    def _both(self) -> Expression:
        return self._run_of("&&", self._comparison)

    def _run_of(self, operator: Literal["&&", "||"], operand: Callable[[], Expression]) -> Expression:
        operands = [operand()]
        while self.token.text == operator:
            self._advance()
            operands.append(operand())
        return Logic(operator, tuple(operands)) if operands[1:] else operands[0]

    def _comparison(self) -> Expression:
        left = self._operand()
        if self.token.text not in _COMPARISONS:
            return left
        operator = cast(ComparisonOperator, self._advance().text)
        right = self._operand()
        if self.token.text in _COMPARISONS:
            message = "Comparisons do not chain. Join two of them with `&&`, or add parentheses."
            raise ExpressionError(message, self.token.start, self.token.end)
        return Comparison(operator, left, right)

    def _operand(self) -> Expression:
        token = self._advance()
        match token:
            case Token("text", text):
                return Constant(text[1:-1].replace(text[0] * 2, text[0]))
            case Token("number", text):
                return Constant(text)
            case Token("name"):
                return self._named(token)
            case Token("sign", "!"):
                with self._nested(token):
                    return Not(self._operand())
            case Token("sign", "("):
                with self._nested(token):
                    return self._closed_by(")", "an operator or `)`")
        raise unexpected(token, "a value")

    def _named(self, word: Token) -> Expression:
        if word.text == "not":
            raise ExpressionError("`not` is not an operator. Write `!( … )`.", word.start, word.end)
        if self.token.text == "(":
            return self._call(word)
        if word.text in KEYWORDS:
            return Constant(KEYWORDS[word.text])
        return Name(word.text, word.start, word.end)

    def _call(self, function: Token) -> Expression:
        if function.text != "contains":
            advice = "The only one is `contains(text, part)`."
            if function.text in ("success", "failure", "always"):
                advice = f"Give the step `run_on: {function.text}` instead."
            message = f"There is no function {quoted(function.text)}. {advice}"
            raise ExpressionError(message, function.start, function.end, nearest(function.text, ["contains"]))
        with self._nested(self._advance()):
            text = self._closed_by(",", "`,` and the second argument of `contains`")
            return Contains(text, self._closed_by(")", "the `)` of `contains(text, part)`"))

    def _closed_by(self, sign: str, expected: str) -> Expression:
        expression = self.either()
        if self.token.text != sign:
            raise unexpected(self.token, expected)
        self._advance()
        return expression

    @contextmanager
    def _nested(self, opening: Token) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            message = f"The expression nests more than {MAX_NESTING} deep. Make it flatter."
            raise ExpressionError(message, opening.start, opening.end, code="too-deep")
        yield
        self.depth -= 1

    def _advance(self) -> Token:
        token, self.token = self.token, token_at(self.source, self.token.end)
        return token
