"""Whether one condition holds wherever another does. It may miss that, and never claims it wrongly."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from flows.language.expressions.evaluation import as_number
from flows.language.expressions.tree import Call, Comparison, Constant, Contains, Expression, Logic, Name, Not

# Gives what a dotted name of the first condition is called in the second.
Renaming = Callable[[str], str]

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
# Each part of one condition may be compared with each part of the other.
_MOST_COMPARISONS = 10_000


class _Bound(NamedTuple):
    """A comparison with a number, which is on the right."""

    subject: Expression
    operator: str
    number: Decimal


def implies(first: Expression, second: Expression, renamed: Renaming = str) -> bool:
    comparisons = 0

    def follows(given: Expression, wanted: Expression) -> bool:
        nonlocal comparisons
        comparisons += 1
        if comparisons > _MOST_COMPARISONS:
            return False
        if given == wanted:
            return True
        match given, wanted:
            case Logic("||", operands), _:
                return all(follows(operand, wanted) for operand in operands)
            case _, Logic("&&", operands):
                return all(follows(given, operand) for operand in operands)
            case Not(denied), Not(also_denied):
                return follows(also_denied, denied)
        return (
            (isinstance(given, Logic) and any(follows(operand, wanted) for operand in given.operands))
            or (isinstance(wanted, Logic) and any(follows(given, operand) for operand in wanted.operands))
            or _is_within(_bound_of(given), _bound_of(wanted))
        )

    return follows(_comparable(first, renamed), _comparable(second, str))


def _comparable(expression: Expression, renamed: Renaming) -> Expression:
    """Drop the offsets of names, so that two expressions which differ only in their spacing are equal."""
    match expression:
        case Constant():
            return expression
        case Name(path):
            return Name(renamed(path), 0, 0)
        case Not(operand):
            return Not(_comparable(operand, renamed))
        case Comparison(operator, left, right):
            return Comparison(operator, _comparable(left, renamed), _comparable(right, renamed))
        case Contains(text, part):
            return Contains(_comparable(text, renamed), _comparable(part, renamed))
        case Call(function, arguments, keys):
            return Call(function, tuple(_comparable(argument, renamed) for argument in arguments), keys)
        case Logic(operator, operands):
            return Logic(operator, tuple(_comparable(operand, renamed) for operand in operands))


def _bound_of(expression: Expression) -> _Bound | None:
    match expression:
        case Comparison(operator, subject, Constant(value)) if (number := as_number(value)) is not None:
            return _Bound(subject, operator, number)
        case Comparison(operator, Constant(value), subject) if (number := as_number(value)) is not None:
            return _Bound(subject, _MIRRORED[operator], number)
    return None


def _is_within(given: _Bound | None, wanted: _Bound | None) -> bool:
    if not (given and wanted) or given.subject != wanted.subject:
        return False
    side = wanted.operator[0]
    if side not in "<>" or given.operator[0] not in (side, "="):
        return False
    if given.number == wanted.number:
        return "=" in wanted.operator or "=" not in given.operator
    return (given.number > wanted.number) == (side == ">")
