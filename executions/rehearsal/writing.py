"""A cases file for one case, which expects what the case has just done."""

from collections.abc import Mapping
from typing import Any

from executions.rehearsal.record import Rehearsal
from flows.spec.yaml_format.writer import write_data


def cases_file(case: Mapping[str, Any], rehearsal: Rehearsal) -> str:
    """`case` is the data that was rehearsed."""
    expect = {
        "state": rehearsal.state.value,
        "outputs": dict(rehearsal.outputs),
        "states": {step_id: step.state.value for step_id, step in rehearsal.steps.items()},
        "attempts": {step_id: len(step.attempts) for step_id, step in rehearsal.steps.items() if step.attempts[1:]},
    }
    written = {
        "name": case.get("name") or "first case",
        "inputs": case.get("inputs"),
        "steps": case.get("steps"),
        "expect": _without_empty(expect),
    }
    return write_data({"cases": [_without_empty(written)]})


def _without_empty(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value}
