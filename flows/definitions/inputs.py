"""Checking the values that people give: the inputs of a flow, and the form of an approval."""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from flows.base.errors import InvalidError
from flows.language.contract import AssetKind
from flows.language.input_types import UnfitError, checked
from flows.language.plan import MAX_INPUT_BYTES, Input, Plan
from flows.language.suggestions import nearest
from flows.language.text import is_storable

_MOST_PROBLEMS = 10
# For all the patterns of one form. Other writes wait meanwhile.
_MATCH_SECONDS = 1.0


def complete_inputs(plan: Plan, given: Mapping[str, str]) -> dict[str, str]:
    """An asset that is given as text is held to the same limits."""
    as_text = tuple(Input(name=asset.key) for asset in plan.assets if asset.key in given)
    return replace(_inputs_of(plan), declared=plan.inputs + as_text).complete(given)


def known_inputs(plan: Plan, given: Mapping[str, str], unknown: Collection[str]) -> dict[str, str]:
    """What a child would start with, but for its `unknown` inputs. Values that it would refuse stay as they are."""
    form = replace(_inputs_of(plan), declared=tuple(each for each in plan.inputs if each.name not in unknown))
    with suppress(InvalidError):
        return form.complete(given)
    return {each.name: given.get(each.name, each.default or "") for each in form.declared}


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
        """Every value in its canonical spelling, with the defaults filled in."""
        values, problems, deadline = {}, self.name_problems(given), time.monotonic() + _MATCH_SECONDS
        for each in self.declared:
            try:
                values[each.name] = _value_of(each, given.get(each.name), deadline)
            except UnfitError as error:
                problems.append(f"The {self.noun} '{each.name}' {error}.")
        _refuse(problems)
        return values

    def name_problems(self, given: Collection[str]) -> list[str]:
        names = [each.name for each in self.declared]
        unknown = [name[:64] for name in given if name not in names][:_MOST_PROBLEMS]
        missing = [each.name for each in self.declared if each.required and each.default is None]
        return [
            *(f"{self.owner} has no {self.noun} {name!r}. {_advice(name, names)}" for name in unknown),
            *(f"{self.owner} needs the {self.noun} '{name}'." for name in missing if name not in given),
        ]


def _inputs_of(plan: Plan) -> _Form:
    return _Form(f"The flow '{plan.name}'", "input", plan.inputs)


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InvalidError(" ".join(problems[:_MOST_PROBLEMS]))


def _advice(name: str, declared: list[str]) -> str:
    if hint := nearest(name, declared):
        return f"Did you mean '{hint}'?"
    return f"It takes: {', '.join(declared)}." if declared else "It takes none."


def _value_of(declared: Input, given: str | None, deadline: float) -> str:
    """The canonical value, or the default. Raises UnfitError, whose message completes "The input 'x' …"."""
    value = (declared.default or "") if given is None else given
    if not is_storable(value):
        raise UnfitError("holds a NUL or invalid Unicode")
    if len(value.encode()) > MAX_INPUT_BYTES:
        raise UnfitError("is over the limit of 64 KiB")
    if given is not None and declared.required and not value.strip() and not (value and value in declared.choices):
        raise UnfitError("is required, and cannot be empty or only blanks")
    if declared.type != "text" and not value.strip():
        value = declared.default or ""
    # An optional input with no default is "" when left out, so "" given again means the same.
    if not (value or declared.default):
        return ""
    try:
        return checked(declared, value, deadline)
    except UnfitError as error:
        raise UnfitError(f"is {value[:64]!r}, and {error}") from None
    except TimeoutError:
        raise UnfitError("takes too long to compare with its pattern. Shorten it, or simplify the pattern") from None
