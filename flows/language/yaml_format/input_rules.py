"""The rules of an input or a form's field: its type, its limits, and the values that the flow itself gives it."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flows.language.input_types import LIMIT_TYPES, UnfitError, canonical, checked, is_below
from flows.language.patterns import pattern_problem
from flows.language.plan import Input, InputType
from flows.language.report import Report
from flows.language.wording import listed, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.doubts import doubt_choices

# A pattern that is slower than this leaves its values to be checked when they are used.
_MATCH_SECONDS = 0.02


def input_of(declared: Mapping[str, Any]) -> Input:
    """Compile an input. Raises UnfitError if one of its own values is not of its type."""
    type: InputType = declared["type"]
    default = declared["default"]
    if type != "text" and not (default or "").strip():
        # A switch that nobody touched is off.
        default = "false" if type == "boolean" and not declared["required"] else None
    limits = {name: declared[name] for name in ("min", "max") if declared[name] is not None and type in LIMIT_TYPES}
    return Input(
        name=declared["name"],
        description=declared["description"] or "",
        required=declared["required"],
        default=default and canonical(type, default),
        choices=tuple(dict.fromkeys(canonical(type, choice) for choice in declared["choices"])),
        type=type,
        pattern=declared["pattern"] or None,
        **{name: canonical(LIMIT_TYPES[type], limit) for name, limit in limits.items()},
    )


def check_input(report: Report, declared: Checked) -> None:
    if declared["type"].value in (None, "text"):
        doubt_choices(report, declared["choices"])
    if declared.unreadable or any(declared[name].unreadable for name in ("type", "min", "max", "pattern")):
        return
    errors = report.error_count
    _check_limits(report, declared, declared.value["type"])
    _check_pattern(report, declared["pattern"], declared.value["type"])
    if report.error_count == errors:
        deadline = time.monotonic() + _MATCH_SECONDS
        bare = input_of(declared.value | {"default": None, "choices": ()})
        for choice in declared["choices"].items:
            _check_fits(report, "The choice", choice, bare, deadline)
    if report.error_count == errors and (default := declared["default"]).value is not None:
        check_given(report, "The default", default, declared)


def check_given(report: Report, noun: str, given: Checked, declared: Checked) -> None:
    """Check a fixed value against an input. One that has a problem of its own is left alone."""
    parts = (part for name, field in declared.fields.items() if name != "default" for part in field.walk())
    pattern = declared["pattern"].value
    if any(part.unreadable for part in parts) or (pattern and pattern_problem(pattern, may_match_nothing=True)):
        return
    with suppress(UnfitError):
        own = input_of(declared.value | {"default": None})
        if not (given.data or own.choices):
            return
        is_fit = _check_fits(report, noun, given, replace(own, choices=()), time.monotonic() + _MATCH_SECONDS)
        if is_fit and own.choices and canonical(own.type, given.data) not in own.choices:
            message = f"{noun} {quoted(given.data)} is not among the `choices`. Use {listed(own.choices)}."
            report.error("bad-choice", message, given.node)


def _check_fits(report: Report, noun: str, given: Checked, declared: Input, deadline: float) -> bool:
    try:
        with suppress(TimeoutError):
            return given.value is not None and checked(declared, given.data, deadline) is not None
    except UnfitError as error:
        report.error("wrong-type", f"{noun} is {quoted(given.data)}, and {error}.", given.node)
    return False


def _check_limits(report: Report, declared: Checked, type: InputType) -> None:
    limits = []
    for name in (name for name in ("min", "max") if name in declared):
        if type not in LIMIT_TYPES:
            report.error("conflicting-fields", f"The type `{type}` has no `{name}`. Remove it.", declared[name].heading)
            continue
        try:
            limits.append(canonical(LIMIT_TYPES[type], declared[name].value))
        except UnfitError as error:
            advice = " It counts characters, unless you give another `type`." if type == "text" else ""
            message = f"`{name}` is {quoted(declared[name].value)}, and {error}.{advice}"
            report.error("wrong-type", message, declared[name].node)
    if limits[1:] and is_below(type, limits[1], limits[0]):
        report.error("out-of-range", "`max` is below `min`, so no value fits. Change one.", declared["max"].node)
    elif limits and "type" not in declared:
        message = "With no `type`, this counts the characters of a text. Write `type: number`, or `type: text`."
        report.error("missing-field", message, declared["min" if "min" in declared else "max"].heading)


def _check_pattern(report: Report, pattern: Checked, type: InputType) -> None:
    if pattern.value and type != "text":
        report.error("conflicting-fields", "Only the type `text` has a `pattern`. Remove it.", pattern.heading)
    elif pattern.value and (problem := pattern_problem(pattern.value, may_match_nothing=True)):
        report.error("bad-pattern", f"This pattern cannot be used: {problem}.", pattern.node)
