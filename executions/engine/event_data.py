"""The outputs that an event's data, a parsed JSON object, give the wait that takes it."""

from collections.abc import Mapping
from typing import Any

from executions.engine.result import outputs_problem
from flows.base.errors import InvalidError
from flows.language.expressions.tree import names_within
from flows.language.json_values import JsonError, as_text
from flows.language.plan import Plan, WaitEventStep


def event_outputs(plan: Plan, name: str, data: Mapping[str, Any]) -> dict[str, str]:
    """All the data, if they fit. If not, a flow that reads the JSON gets only the outputs that it reads too."""
    outputs, waits = texts_of(data), steps_awaiting(plan, name)
    if outputs_problem(outputs) and not plan.json_reads.keys().isdisjoint(waits):
        outputs = those_read(plan, waits, outputs)
    if problem := outputs_problem(outputs):
        raise InvalidError(f"An event's data become a step's outputs, unless the flow reads its `json`. {problem}")
    return outputs


def those_read(plan: Plan, waits: list[str], outputs: Mapping[str, str]) -> dict[str, str]:
    read = {name.path for name in names_within((plan.steps, plan.outputs), holding=".outputs.")}
    return {key: text for key, text in outputs.items() if any(f"steps.{wait}.outputs.{key}" in read for wait in waits)}


def steps_awaiting(plan: Plan, name: str) -> list[str]:
    return [step.id for step in plan.steps_of(WaitEventStep) if step.name == name]


def texts_of(data: Mapping[str, Any]) -> dict[str, str]:
    try:
        return {key: as_text(value) for key, value in data.items()}
    except JsonError as error:
        raise InvalidError(str(error)) from None
