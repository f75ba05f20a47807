"""Checking the values that people give: the inputs of a flow, and the form of an approval."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from flows.base.errors import InvalidError
from flows.language.contract import AssetKind
from flows.language.plan import MAX_INPUT_BYTES, Input, Plan
from flows.language.suggestions import nearest
from flows.language.text import is_storable

_MOST_PROBLEMS = 10


def complete_inputs(plan: Plan, given: Mapping[str, str]) -> dict[str, str]:
    """An asset that is given as text is held to the same limits."""
    as_text = tuple(Input(name=asset.key) for asset in plan.assets if asset.key in given)
    return replace(_inputs_of(plan), declared=plan.inputs + as_text).complete(given)


def check_input_names(plan: Plan, given: Collection[str]) -> None:
    _refuse(_inputs_of(plan).name_problems(given))


def check_assets(plan: Plan, given: Mapping[str, AssetKind]) -> None:
    """Every asset that the flow declares must be given, as a kind that it accepts, and no other."""
    required = tuple(Input(name=asset.key, required=True) for asset in plan.assets)
    wrong_kinds = [
        f"The input '{asset.key}' accepts {' or '.join(asset.accepts)}, not {given[asset.key]}."
        for asset in plan.assets
        if asset.key in given and given[asset.key] not in asset.accepts
    ]
    _refuse(replace(_inputs_of(plan), declared=required).name_problems(given) + wrong_kinds)


def complete_form(fields: tuple[Input, ...], given: Mapping[str, str]) -> dict[str, str]:
    return _Form("This request", "field", fields).complete(given)


@dataclass(frozen=True)
class _Form:
    # How messages name the form and one of its values.
    owner: str
    noun: str
    declared: tuple[Input, ...]

    def complete(self, given: Mapping[str, str]) -> dict[str, str]:
        """Every value, with the defaults filled in."""
        _refuse(self.name_problems(given) + self._value_problems(given))
        return {each.name: given.get(each.name, each.default or "") for each in self.declared}

    def name_problems(self, given: Collection[str]) -> list[str]:
        names = [each.name for each in self.declared]
        unknown = [name[:64] for name in given if name not in names][:_MOST_PROBLEMS]
        missing = [each.name for each in self.declared if each.required and each.default is None]
        return [
            *(f"{self.owner} has no {self.noun} {name!r}. {_advice(name, names)}" for name in unknown),
            *(f"{self.owner} needs the {self.noun} '{name}'." for name in missing if name not in given),
        ]

    def _value_problems(self, given: Mapping[str, str]) -> list[str]:
        problems = ((each.name, _value_problem(each, given[each.name])) for each in self.declared if each.name in given)
        return [f"The {self.noun} '{name}' {problem}." for name, problem in problems if problem]


def _inputs_of(plan: Plan) -> _Form:
    return _Form(f"The flow '{plan.name}'", "input", plan.inputs)


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InvalidError(" ".join(problems[:_MOST_PROBLEMS]))


def _advice(name: str, declared: list[str]) -> str:
    if hint := nearest(name, declared):
        return f"Did you mean '{hint}'?"
    return f"It takes: {', '.join(declared)}." if declared else "It takes none."


def _value_problem(declared: Input, value: str) -> str | None:
    if not is_storable(value):
        return "holds a NUL or invalid Unicode"
    if len(value.encode()) > MAX_INPUT_BYTES:
        return "is over the limit of 64 KiB"
    if declared.required and not value.strip() and not (value and value in declared.choices):
        return "is required, and cannot be empty or only blanks"
    # An optional input with no default is "" when left out, so "" given again means the same.
    if declared.choices and value not in declared.choices and (value or declared.default):
        return f"is {value[:64]!r}, and must be one of: {', '.join(declared.choices)}"
    return None
