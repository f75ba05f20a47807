"""What an expression is worth. Nothing here runs as code."""

import json
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from flows.spec.expressions.tree import (
    Comparison,
    Condition,
    Constant,
    Contains,
    Expression,
    Logic,
    Name,
    Not,
    Template,
    Value,
    names_in,
)

# Values by dotted name. A name that is absent is null.
Scope = Mapping[str, str]

NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")
MAX_FILLED_CHARACTERS = 1024 * 1024
MAX_FILLED_TOGETHER = 4 * MAX_FILLED_CHARACTERS

_FALSE: tuple[Value, ...] = (False, None, "", "false", "0")
_SHOWN_CHARACTERS = 80
# Nothing at all, or an amount as people write it: `12,000`, `€ 900`.
_MEANT_AS_NUMBER = re.compile(r"\W{0,3}([0-9][0-9,.' ]*\W{0,3})?")
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class TooLongError(Exception):
    """A template's values add up to more text than any step can use."""


@dataclass(frozen=True, slots=True)
class Verdict:
    holds: bool
    # The condition with the values it had, for a step's reason.
    shown: str
    # Set when what was meant as a number could only be ordered as text.
    doubt: str | None


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return value or ""


def is_true(value: Value) -> bool:
    return value not in _FALSE


def evaluate(expression: Expression, scope: Scope) -> Value:
    return _Evaluation(scope).value_of(expression)


def render(template: Template, scope: Scope) -> str:
    pieces = _pieces(template, scope)
    if sum(map(len, pieces)) > MAX_FILLED_CHARACTERS:
        raise TooLongError("A template is longer than 1 MiB once its values are filled in.")
    return "".join(pieces)


def render_each(templates: Mapping[str, Template], scope: Scope) -> dict[str, str]:
    check_together(templates.values(), scope)
    return {key: render(template, scope) for key, template in templates.items()}


def render_inputs(templates: Mapping[str, Template], scope: Scope) -> dict[str, str]:
    """For a flow to start with. A template that holds only nulls is left out, so that its input keeps its default."""
    return render_each({name: each for name, each in templates.items() if not _is_null(each, scope)}, scope)


def _is_null(template: Template, scope: Scope) -> bool:
    parts = [part for part in template.parts if not isinstance(part, str) or part.strip()]
    return bool(parts) and all(not isinstance(part, str) and evaluate(part, scope) is None for part in parts)


def check_together(templates: Iterable[Template], scope: Scope) -> None:
    """Before any is joined, since a small flow can repeat a long value often enough to use up any memory."""
    if sum(len(piece) for template in templates for piece in _pieces(template, scope)) > MAX_FILLED_TOGETHER:
        raise TooLongError("The templates add up to more than 4 MiB once their values are filled in.")


def _pieces(template: Template, scope: Scope) -> list[str]:
    return [part if isinstance(part, str) else as_text(evaluate(part, scope)) for part in template.parts]


def judge(condition: Condition, scope: Scope) -> Verdict:
    evaluation = _Evaluation(scope)
    holds = is_true(evaluation.value_of(condition.expression))
    paths = dict.fromkeys(name.path for name in names_in(condition.expression))
    values = ", ".join(f"{path} is {_quoted(scope.get(path))}" for path in paths)
    source = " ".join(condition.source.split())
    return Verdict(holds, f"{source} ({values})" if values else source, evaluation.doubt)


def _quoted(value: Value) -> str:
    if isinstance(value, str) and len(value) > _SHOWN_CHARACTERS:
        value = value[:_SHOWN_CHARACTERS] + "…"
    return json.dumps(value, ensure_ascii=False)


def _number(value: Value) -> Decimal | None:
    return Decimal(value) if isinstance(value, str) and NUMBER.fullmatch(value) else None


class _Evaluation:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.doubt: str | None = None

    def value_of(self, expression: Expression) -> Value:
        match expression:
            case Constant(value):
                return value
            case Name(path):
                return self.scope.get(path)
            case Not(operand):
                return not is_true(self.value_of(operand))
            case Contains(text, part):
                return as_text(self.value_of(part)) in as_text(self.value_of(text))
            case Comparison(sign, left, right):
                return self._compare(sign, self.value_of(left), self.value_of(right))
            case Logic():
                return self._deciding_operand(expression)

    def _deciding_operand(self, logic: Logic) -> Value:
        for operand in logic.operands:
            value = self.value_of(operand)
            if is_true(value) == (logic.operator == "||"):
                break
        return value

    def _compare(self, sign: str, left: Value, right: Value) -> bool:
        left_number, right_number = _number(left), _number(right)
        if left_number is not None and right_number is not None:
            return _COMPARE[sign](left_number, right_number)
        if sign not in ("==", "!="):
            has_number = left_number is not None or right_number is not None
            if has_number or all(_MEANT_AS_NUMBER.fullmatch(as_text(side)) for side in (left, right)):
                self.doubt = f"{_quoted(left if left_number is None else right)} is not a number"
            if left is None or right is None:
                return False
        return _COMPARE[sign](as_text(left), as_text(right))
