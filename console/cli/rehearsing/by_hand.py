"""One rehearsal, set up with options."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from console.cli.errors import CommandError
from console.cli.rehearsing.telling import story
from console.cli.terminal import show, show_json
from executions.engine.states import State
from executions.rehearsal.playing import rehearse
from executions.rehearsal.reading import case_from
from flows.spec.plan import ApprovalStep, Plan

_GIVE_OUTPUTS = ("succeed", "restart", "arrive", "approve")


def rehearse_by_hand(
    plan: Plan, inputs: Mapping[str, str], results: Mapping[str, str], outputs: Mapping[str, str], *, as_json: bool
) -> bool:
    """Returns whether the execution succeeded."""
    rehearsal = rehearse(plan, case_from({"inputs": inputs, "steps": _turns(plan, results, outputs)}, plan))
    if as_json:
        show_json(asdict(rehearsal))
    else:
        show(story(plan.name, rehearsal))
    return rehearsal.state is State.SUCCEEDED


def _turns(plan: Plan, results: Mapping[str, str], outputs: Mapping[str, str]) -> dict[str, list[dict[str, Any]]]:
    steps: dict[str, list[dict[str, Any]]] = {
        step: [{"result": result.strip().lower()} for result in listed.split(",")] for step, listed in results.items()
    }
    for name, value in outputs.items():
        step, _, key = name.rpartition(".")
        if not step:
            raise CommandError(f"--output takes STEP.KEY=VALUE, and {name[:64]!r} names no step.")
        turns = steps.setdefault(step, [{}])
        field = "fields" if isinstance(plan.by_id.get(step), ApprovalStep) else "outputs"
        # If no attempt can take it, the last one does, and the reader says what is wrong with that.
        for turn in [turn for turn in turns if turn.get("result", "succeed") in _GIVE_OUTPUTS] or turns[-1:]:
            turn.setdefault(field, {})[key] = value
    return steps
