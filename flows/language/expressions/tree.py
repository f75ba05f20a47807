"""Parsed expressions and templates."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal
from urllib.parse import unquote

from flows.language.environments import Environment

Value = str | bool | None
ComparisonOperator = Literal["==", "!=", "<", "<=", ">", ">="]
# After a name, in a scope: the value's length, and a mark that the value is `Json`. No name holds a colon.
LENGTH, IS_JSON = ":length", ":json"
_PLAIN = (str, int, float)


class Json(str):
    """A number, a boolean, a list or an object, as compact JSON. It acts as that text, except in some functions."""

    __slots__ = ()


def as_word(key: str) -> str:
    """A key of JSON as a word of a name's path, in which a dot or a colon has a meaning."""
    return re.sub("[%.:]", lambda sign: f"%{ord(sign[0]):X}", key)


def as_keys(words: Iterable[str]) -> list[str]:
    return list(map(unquote, words))


def as_written(path: str) -> str:
    """A name's path as people write it."""
    root, *words = path.split(".")
    parts = (f".{key}" if re.fullmatch(r"[\w-]+", key) else f"[{as_literal(key)}]" for key in as_keys(words))
    return root + "".join(parts)


def as_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return value or ""


@dataclass(frozen=True, slots=True)
class Constant:
    """A literal. A number is kept as the text that was typed."""

    value: Value
    is_number: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Name:
    """A dotted name such as `steps.build.outputs.size`, with its offsets in the field's text."""

    path: str
    start: int
    end: int
    # For a variable: the environment of the step that reads it.
    environment: Environment | None = field(default=None, repr=False)
    # Whether only its length is read, for which a large value need not be loaded.
    is_counted: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Not:
    operand: Expression


@dataclass(frozen=True, slots=True)
class Comparison:
    operator: ComparisonOperator
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Logic:
    """A run of `&&` or of `||`, kept flat so that a long one does not nest."""

    operator: Literal["&&", "||"]
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Contains:
    text: Expression
    part: Expression


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: tuple[Expression, ...]
    # The path that follows it, as in `fromJSON(text).a.b`.
    keys: tuple[str, ...] = ()


Expression = Constant | Name | Not | Comparison | Logic | Contains | Call


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and everything in it, in the order written."""
    yield expression
    match expression:
        case Not(operand):
            yield from walk(operand)
        case Comparison(_, left, right) | Contains(left, right):
            yield from walk(left)
            yield from walk(right)
        case Logic(_, operands) | Call(_, operands):
            for operand in operands:
                yield from walk(operand)


def names_in(expression: Expression) -> Iterator[Name]:
    return (part for part in walk(expression) if isinstance(part, Name))


@dataclass(frozen=True, slots=True)
class Condition:
    """The expression of a `when` or an `until`. `source` is the field's text."""

    source: str
    expression: Expression


@dataclass(frozen=True, slots=True)
class Template:
    """Text with `${{ }}` in it. `parts` holds the flow's own text as strings, between the expressions."""

    source: str
    parts: tuple[str | Expression, ...]

    @classmethod
    def literal(cls, text: str) -> Template:
        return cls(text, (text,))

    @property
    def is_fixed(self) -> bool:
        """Whether the template is text with no expression in it, not even one that failed to parse."""
        return self.parts == (self.source,)

    def names(self) -> Iterator[Name]:
        for part in self.parts:
            if not isinstance(part, str):
                yield from names_in(part)


def names_within(part: object, holding: str = "") -> Iterator[Name]:
    """Each name that is read anywhere in a plan, or in a part of one. `holding` passes over texts that lack it."""
    if isinstance(part, Name):
        yield part
    elif isinstance(part, Template | Condition) and holding not in part.source:
        return
    elif is_dataclass(part):
        yield from names_within(tuple(getattr(part, each.name) for each in fields(part)), holding)
    elif isinstance(part, tuple | Mapping):
        for member in part.values() if isinstance(part, Mapping) else part:
            yield from names_within(member, holding)


def with_names(part: Any, change: Callable[[Name], Expression]) -> Any:
    """Return a part of a plan with each name in it replaced. What holds no changed name is not copied."""
    if isinstance(part, Name):
        return change(part)
    changed = {}
    for key, member in _members_of(part):
        if member and not isinstance(member, _PLAIN) and (new := with_names(member, change)) is not member:
            changed[key] = new
    if not changed:
        return part
    if type(part) is tuple:
        return tuple(changed.get(index, member) for index, member in enumerate(part))
    return {**part, **changed} if isinstance(part, Mapping) else replace(part, **changed)


def _members_of(part: Any) -> Iterable[tuple[Any, Any]]:
    if type(part) is tuple:
        return enumerate(part)
    if names := _field_names(part.__class__):
        return [(name, getattr(part, name)) for name in names]
    return part.items() if isinstance(part, Mapping) else ()


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind)) if is_dataclass(kind) else ()
