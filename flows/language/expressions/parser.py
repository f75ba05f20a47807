"""Parsing expressions by recursive descent, and the conditions and templates that hold them.

either     = both ("||" both)*
both       = comparison ("&&" comparison)*
comparison = operand (("==" | "!=" | "<" | "<=" | ">" | ">=") operand)?
operand    = "!" operand | "(" either ")" | call | name | literal
call       = function "(" either ("," either)* ")" ("." key | "[" literal "]")*
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple, cast, get_args

from flows.language.expressions.functions import FUNCTIONS
from flows.language.expressions.mistakes import ExpressionError, unexpected
from flows.language.expressions.tokens import KEY, Token, token_at
from flows.language.expressions.tree import (
    Call,
    Comparison,
    ComparisonOperator,
    Condition,
    Constant,
    Contains,
    Expression,
    Logic,
    Name,
    Not,
    Template,
    Value,
    as_word,
    names_in,
)
from flows.language.suggestions import nearest
from flows.language.wording import did_you_mean, listed, quoted

MAX_NESTING = 64
KEYWORDS: dict[str, Value] = {"true": True, "false": False, "null": None}

_COMPARISONS = get_args(ComparisonOperator)
_KEYS = re.compile(f"(?:{KEY.pattern})+")
# What these give no longer holds their text, which is all that masking knows.
_HIDDEN_FROM_MASKING = ("fromJSON", "lower", "upper")

OPEN, CLOSE = "${{", "}}"
# The limit for one template or condition.
MAX_FIELD_BYTES = 16 * 1024

# An expression in braces, with any quotes that were put round it to make it text.
_BRACED = re.compile(r"""(['"]?)\$\{\{((?:(?!\$\{\{|\}\}).)*+)\}\}\1""", re.DOTALL)
# An editor has the same flow read after every few keys, with all its fields but one unchanged.
_REMEMBERED = 512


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
                return Constant(_unquoted(text))
            case Token("number", text):
                # JSON has no numbers such as `007`.
                return Constant(text, is_number=not re.match("-?0[0-9]", text))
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
        return Name(_dotted(word.text), word.start, word.end)

    def _call(self, function: Token) -> Expression:
        name = function.text
        if name not in FUNCTIONS:
            guess = nearest(name, FUNCTIONS)
            advice = did_you_mean(guess, f"Use {listed(FUNCTIONS)}.")
            if name in ("success", "failure", "always"):
                advice = f"Give the step `run_on: {name}` instead."
            raise ExpressionError(f"There is no function {quoted(name)}. {advice}", function.start, function.end, guess)
        with self._nested(self._advance()):
            arguments = self._arguments(name)
        if name in _HIDDEN_FROM_MASKING and any(each.path.startswith("secrets.") for each in names_in(arguments[0])):
            message = f"What `{name}` makes of a secret would not be masked. Keep that value as a secret of its own."
            raise ExpressionError(message, function.start, function.end, code="misplaced-secret")
        keys = _KEYS.match(self.source, self.token.end) if name == "fromJSON" else None
        self.token = token_at(self.source, keys.end() if keys else self.token.end)
        match name, arguments:
            case "contains", [text, part]:
                return Contains(text, part)
            case "length", [Name() as counted]:
                return Call(name, (replace(counted, is_counted=True),))
        return Call(name, tuple(arguments), tuple(_dotted(keys[0]).split(".")[1:]) if keys else ())

    def _arguments(self, name: str) -> list[Expression]:
        """Read up to the closing parenthesis."""
        function, arguments = FUNCTIONS[name], [self.either()]
        while self.token.text == "," and len(arguments) < function.arities[-1]:
            self._advance()
            arguments.append(self.either())
        if len(arguments) not in function.arities:
            raise unexpected(self.token, f"`,` and the second argument of `{name}`")
        if self.token.text != ")":
            raise unexpected(self.token, f"the `)` of `{function.signature}`")
        return arguments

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


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])


def _dotted(path: str) -> str:
    """The path with each key in brackets as one more word."""

    def word(key: str) -> str:
        return key if key.isdecimal() else as_word(_unquoted(key))

    return KEY.sub(lambda key: f".{word(key[0][1:-1])}" if key[0].startswith("[") else key[0], path)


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


class Stretch(NamedTuple):
    # Without the braces.
    start: int
    end: int
    is_expression: bool


def stretches_of(text: str, *, is_condition: bool) -> Iterator[Stretch]:
    """Split a field into text and expressions by their tokens alone, so that a half-written expression counts too."""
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
