"""Holding a rehearsal to what its case expects."""

from collections.abc import Iterator

from executions.engine.states import State
from executions.rehearsal.cases import Expectation
from executions.rehearsal.record import Rehearsal, RehearsedStep
from flows.spec.preview import text_of
from flows.spec.wording import quoted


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
