"""Checking the inputs given to a flow."""

from collections.abc import Collection, Mapping

from flows.spec.plan import MAX_INPUT_BYTES, Input, Plan
from flows.spec.storable import is_storable
from flows.spec.suggestions import nearest
from flows.workspaces.errors import InvalidError


def complete_inputs(plan: Plan, given: Mapping[str, str]) -> dict[str, str]:
    """Every input's value, with the defaults filled in."""
    _refuse(_name_problems(plan, given) + _value_problems(plan, given))
    return {each.name: given.get(each.name, each.default or "") for each in plan.inputs}


def check_input_names(plan: Plan, given: Collection[str]) -> None:
    _refuse(_name_problems(plan, given))


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InvalidError(" ".join(problems[:10]))


def _name_problems(plan: Plan, given: Collection[str]) -> list[str]:
    declared = [each.name for each in plan.inputs]
    unknown = [name for name in given if name not in declared][:10]
    missing = [each.name for each in plan.inputs if each.required and each.default is None and each.name not in given]
    return [
        *(f"The flow '{plan.name}' has no input {name[:64]!r}. {_advice(name[:64], declared)}" for name in unknown),
        *(f"The flow '{plan.name}' needs the input '{name}'." for name in missing),
    ]


def _advice(name: str, declared: list[str]) -> str:
    if hint := nearest(name, declared):
        return f"Did you mean '{hint}'?"
    return f"It takes: {', '.join(declared)}." if declared else "It takes none."


def _value_problems(plan: Plan, given: Mapping[str, str]) -> list[str]:
    problems = ((each.name, _value_problem(each, given[each.name])) for each in plan.inputs if each.name in given)
    return [f"The input '{name}' {problem}." for name, problem in problems if problem]


def _value_problem(declared: Input, value: str) -> str | None:
    if not is_storable(value):
        return "holds a NUL or invalid Unicode"
    if len(value.encode()) > MAX_INPUT_BYTES:
        return "is over the limit of 64 KiB"
    if value == "" and declared.required:
        return "is required, and cannot be empty"
    # An optional input with no default is "" when left out, so "" given again means the same.
    if declared.choices and value not in declared.choices and (value or declared.default):
        return f"is {value[:64]!r}, and must be one of: {', '.join(declared.choices)}"
    return None
