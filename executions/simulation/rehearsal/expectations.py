"""Comparing a rehearsal with what its case expects, and writing those expectations down."""

from collections.abc import Iterator, Mapping
from typing import Any

from executions.engine.states import State
from executions.simulation.rehearsal.cases import Expectation
from executions.simulation.rehearsal.record import Rehearsal, RehearsedStep
from flows.language.preview import text_of
from flows.language.wording import quoted
from flows.language.yaml_format.writer import write_data


def mismatches(expect: Expectation, rehearsal: Rehearsal) -> Iterator[str]:
    if rehearsal.state is not expect.state:
        why = rehearsal.halt or rehearsal.reason
        yield f"The execution is {rehearsal.state}, not {expect.state}. {why}".rstrip()
    for key, wanted in expect.outputs.items():
        if rehearsal.state is State.SUCCEEDED and rehearsal.outputs[key] != wanted:
            yield f"The output `{key}` is {quoted(rehearsal.outputs[key])}, not {quoted(wanted)}."
    for step_id, step in rehearsal.steps.items():
        problems = _step_mismatches(expect, step_id, step, rehearsal.halt)
        yield from (f"Step `{step_id}` {problem}".rstrip() for problem in problems)


def _step_mismatches(expect: Expectation, step_id: str, step: RehearsedStep, halt: str) -> Iterator[str]:
    if (state := expect.states.get(step_id, step.state)) is not step.state:
        yield f"is {step.state}, not {state}. {step.reason}"
    made = len(step.attempts)
    if (wanted := expect.attempts.get(step_id, made)) != made:
        yield f"made {made} attempt{'' if made == 1 else 's'}, not {wanted}."
    if (text := expect.contains.get(step_id)) is None:
        return
    if not step.attempts:
        yield f"never started, so nothing of it contains {quoted(text)}. {step.reason}"
    elif not any(text in text_of(detail) for detail in step.attempts[-1].details):
        yield f"does not contain {quoted(text)} once it is filled in. {halt}"


def cases_file(case: Mapping[str, Any], rehearsal: Rehearsal) -> str:
    """Write a cases file that expects what the rehearsal did. `case` is the data that was rehearsed."""
    expect = {
        "state": rehearsal.state.value,
        "outputs": dict(rehearsal.outputs),
        "states": {step_id: step.state.value for step_id, step in rehearsal.steps.items()},
        "attempts": {step_id: len(step.attempts) for step_id, step in rehearsal.steps.items() if step.attempts[1:]},
    }
    written = {
        "name": case.get("name") or "first case",
        "inputs": case.get("inputs"),
        "vars": case.get("vars"),
        "steps": case.get("steps"),
        "expect": _without_empty(expect),
    }
    return write_data({"cases": [_without_empty(written)]})


def _without_empty(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value}
