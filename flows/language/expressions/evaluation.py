"""Evaluating expressions and templates. Nothing here runs as code."""

import json
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from flows.language.expressions import functions
from flows.language.expressions.functions import MAX_FILLED_CHARACTERS
from flows.language.expressions.tree import (
    IS_JSON,
    LENGTH,
    Call,
    Comparison,
    Condition,
    Constant,
    Contains,
    Expression,
    Json,
    Logic,
    Name,
    Not,
    Template,
    Value,
    as_written,
    names_in,
)
from flows.language.expressions.tree import as_text as as_text

# Values by dotted name. A name that is absent is null.
Scope = Mapping[str, str]

NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")
MAX_FILLED_TOGETHER = 4 * MAX_FILLED_CHARACTERS

_FALSE: tuple[Value, ...] = (False, None, "", "false", "0")
_SHOWN_CHARACTERS = 80
_AS_TEXT = re.compile(r"item\b|body\b")
# Nothing at all, or an amount as people write it: `12,000`, `€ 900`.
_MEANT_AS_NUMBER = re.compile(r"\W{0,3}([0-9][0-9,.' ]*\W{0,3})?")
# Text with a digit, or with no letter: `1,200`, `12k`, `EUR 900`, `-`.
_LIKE_A_NUMBER = re.compile(r"\d|\A\W+\Z")
# What stands between the thousands of a number.
_GROUPING = re.compile(r"(?<=[0-9])[,'_\s](?=[0-9]{3})")
# How people spell a switch, in lower case.
_SWITCH = dict.fromkeys(("true", "t", "yes", "y", "on", "1", "enabled"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "off", "0", "0.0", "disabled", "none", "null", ""), False
)
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class EvaluationError(Exception):
    """An expression or a template cannot be used with these values. The message says why."""


@dataclass(frozen=True, slots=True)
class ConditionResult:
    holds: bool
    # The condition with its values filled in, for a step's reason.
    shown: str
    # Set when a value may not mean what it was taken for. An approval is then asked.
    doubt: str | None
    # Set when the condition has no answer, so that `holds` must not be acted on.
    error: str | None


def in_scope(path: str, value: Value) -> dict[str, str]:
    """What a scope holds for a name with this value."""
    if value is None:
        return {}
    return {path: str(as_text(value))} | ({path + IS_JSON: ""} if isinstance(value, Json | bool) else {})


def is_true(value: Value) -> bool:
    return value not in _FALSE and as_text(value).strip() not in ("false", "0")


def evaluate(expression: Expression, scope: Scope) -> Value:
    """Evaluate without ever raising, for showing and comparing. To act on a value, use `render` or `judge`."""
    return _Evaluation(scope).value_of(expression)


def render(template: Template, scope: Scope) -> str:
    pieces = _pieces(template, scope)
    if sum(map(len, pieces)) > MAX_FILLED_CHARACTERS:
        raise EvaluationError("A template is longer than 1 MiB once its values are filled in.")
    return "".join(pieces)


def whole_value(expression: Expression, scope: Scope) -> Value:
    """A value to act on, of any size. Raises EvaluationError."""
    evaluation = _Evaluation(scope)
    value = evaluation.value_of(expression)
    if evaluation.error:
        raise EvaluationError(evaluation.error)
    return value


def render_each(templates: Mapping[str, Template], scope: Scope) -> dict[str, str]:
    check_together(templates.values(), scope)
    return {key: render(template, scope) for key, template in templates.items()}


def render_inputs(templates: Mapping[str, Template], scope: Scope) -> dict[str, str]:
    """Render a flow's inputs. A template that holds only nulls is left out, so that its input keeps its default."""
    return render_each({name: each for name, each in templates.items() if not _is_null(each, scope)}, scope)


def _is_null(template: Template, scope: Scope) -> bool:
    parts = [part for part in template.parts if not isinstance(part, str) or part.strip()]
    return bool(parts) and all(not isinstance(part, str) and whole_value(part, scope) is None for part in parts)


def check_together(templates: Iterable[Template], scope: Scope) -> None:
    """Check the total size before joining: a small flow can repeat a long value often enough to use up any memory."""
    if sum(len(piece) for template in templates for piece in _pieces(template, scope)) > MAX_FILLED_TOGETHER:
        raise EvaluationError("The templates add up to more than 4 MiB once their values are filled in.")


def _pieces(template: Template, scope: Scope) -> list[str]:
    return [part if isinstance(part, str) else as_text(whole_value(part, scope)) for part in template.parts]


def judge(condition: Condition, scope: Scope) -> ConditionResult:
    evaluation = _Evaluation(scope)
    holds = evaluation.holds(evaluation.value_of(condition.expression))
    paths = dict.fromkeys(name.path for name in names_in(condition.expression))
    values = ", ".join(_shown(path, scope) for path in paths)
    source = " ".join(condition.source.split())
    return ConditionResult(holds, f"{source} ({values})" if values else source, evaluation.doubt, evaluation.error)


def _shown(path: str, scope: Scope) -> str:
    if path + LENGTH in scope:
        return f"length({as_written(path)}) is {scope[path + LENGTH]}"
    return f"{as_written(path)} is {_quoted(scope.get(path))}"


def _quoted(value: Value) -> str:
    if isinstance(value, str) and len(value) > _SHOWN_CHARACTERS:
        value = value[:_SHOWN_CHARACTERS] + "…"
    return json.dumps(value, ensure_ascii=False)


def as_number(value: Value) -> Decimal | None:
    return Decimal(value) if isinstance(value, str) and NUMBER.fullmatch(value.strip()) else None


class _Evaluation:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.doubt: str | None = None
        self.error: str | None = None

    def holds(self, value: Value) -> bool:
        if is_true(value) and _SWITCH.get(_folded(value)) is False:
            self.doubt = f"{_quoted(value)} counts as true, since only false, 0 and empty text do not"
        return is_true(value)

    def value_of(self, expression: Expression) -> Value:
        match expression:
            case Constant(value, is_number):
                return Json(value) if is_number else value
            case Name(path):
                return Json(self.scope[path]) if path + IS_JSON in self.scope else self.scope.get(path)
            case Not(operand):
                return not self.holds(self.value_of(operand))
            case Contains(text, part):
                return self._search(text, as_text(self.value_of(part)))
            case Call():
                return self._call(expression)
            case Comparison(sign, left, right):
                return self._compare(sign, self.value_of(left), self.value_of(right))
            case Logic():
                return self._deciding_operand(expression)

    def _deciding_operand(self, logic: Logic) -> Value:
        for operand in logic.operands:
            value = self.value_of(operand)
            if self.holds(value) == (logic.operator == "||"):
                break
        return value

    def _call(self, call: Call) -> Value:
        match call:
            case Call("length", (Name(path),)) if path + LENGTH in self.scope:
                return Json(self.scope[path + LENGTH])
        arguments = [self.value_of(argument) for argument in call.arguments]
        if call.function == "length" and arguments[0] is None:
            self.doubt = "the value whose length is asked for is null"
        if call.function in ("startsWith", "endsWith"):
            return self._in_same_case(call.function, *map(as_text, arguments))
        try:
            return functions.apply(call.function, arguments, call.keys)
        except ValueError as error:
            subject = f"`{call.function}` has no answer" if call.function.isalpha() else "A value cannot be used"
            self.error = self.error or f"{subject}. {error}"
            return None

    def _search(self, searched: Expression, part: str) -> bool:
        value = self.value_of(searched)
        # Flows of the first release search the lists in an item or a webhook's body as text.
        is_text = not isinstance(searched, Call) and any(_AS_TEXT.match(name.path) for name in names_in(searched))
        try:
            items = None if is_text else functions.items_of(value)
        except ValueError as error:
            self.error = f"`contains` has no answer. {error}"
            return False
        if items is None:
            return self._in_same_case("contains", as_text(value), part)
        if part not in items and part.casefold() in map(str.casefold, items):
            self.doubt = f"the list holds {_quoted(part)} in another case"
        return part in items

    def _in_same_case(self, function: str, text: str, part: str) -> bool:
        holds = bool(functions.apply(function, (text, part)))
        if not holds and functions.apply(function, (text.casefold(), part.casefold())):
            self.doubt = f"{_quoted(text)} holds {_quoted(part)} in another case"
        return holds

    def _compare(self, sign: str, left: Value, right: Value) -> bool:
        left_number, right_number = as_number(left), as_number(right)
        if left_number is not None and right_number is not None:
            return _COMPARE[sign](left_number, right_number)
        if sign in ("==", "!="):
            if _may_mean_the_same(left, right):
                self.doubt = f"{_quoted(left)} is not spelt like {_quoted(right)}"
            return _COMPARE[sign](as_text(left), as_text(right))
        has_number = left_number is not None or right_number is not None
        other = left if left_number is None else right
        if has_number or all(_MEANT_AS_NUMBER.fullmatch(as_text(side)) for side in (left, right)):
            self.doubt = f"{_quoted(other)} is not a number"
        if left is None or right is None or (has_number and not as_text(other).strip()):
            return False
        if has_number and _LIKE_A_NUMBER.search(as_text(other)):
            self.error = (
                f"{_quoted(left)} {sign} {_quoted(right)} has no answer, as {_quoted(other)} is not a number. "
                "Write it with digits alone, such as 1200 or 0.5."
            )
        return _COMPARE[sign](as_text(left), as_text(right))


def _may_mean_the_same(left: Value, right: Value) -> bool:
    """Whether two values that are not equal may differ only in their spelling, as `True` and `true` do."""
    if as_text(left) == as_text(right) or not (as_text(left) and as_text(right)):
        return False
    first, second = _SWITCH.get(_folded(left)), _SWITCH.get(_folded(right))
    if first is not None and second is not None:
        return first == second
    if isinstance(left, bool) or isinstance(right, bool):
        return True
    return _GROUPING.sub("", _folded(left)) == _GROUPING.sub("", _folded(right))


def _folded(value: Value) -> str:
    return as_text(value).removeprefix("\ufeff").strip().casefold()
