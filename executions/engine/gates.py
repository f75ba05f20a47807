"""Gates, which the engine decides by itself from what their reviewers returned."""

from executions.engine.closing import close_attempt
from executions.engine.opening import open_attempt
from executions.engine.result import Blocked, Restart, Result, Success
from executions.engine.states import DONE, State
from executions.engine.working_copy import WorkingCopy
from flows.language.contract import APPROVED, OUTCOME, REJECTED
from flows.language.plan import GateStep


def decide_gates(copy: WorkingCopy) -> bool:
    """Decide each gate that is due, and return whether there was any."""
    decided = False
    for gate in copy.plan.gates:
        if _is_due(copy, gate):
            _record(copy, gate, _verdict(copy, gate))
            decided = True
    return decided


def release_gate(copy: WorkingCopy, gate: GateStep, feedback: str) -> None:
    """Retry a blocked gate. A person cannot stand in for a missing review, so this asks for another round."""
    told = "\n\n".join(filter(None, (_reviews(copy, gate), feedback)))
    _record(copy, gate, Restart(told, "A person asked for another round.", grants_attempts=True))


def _is_due(copy: WorkingCopy, gate: GateStep) -> bool:
    if copy.steps[gate.id].state is not State.PENDING or copy.execution.paused_by:
        return False
    states = {copy.steps[need].state for need in gate.needs}
    return states <= DONE and State.SUCCEEDED in states


def _record(copy: WorkingCopy, gate: GateStep, result: Result) -> None:
    open_attempt(copy, gate)
    close_attempt(copy, gate, result)


def _verdict(copy: WorkingCopy, gate: GateStep) -> Result:
    outcomes = {reviewer: copy.steps[reviewer].outputs.get(OUTCOME) for reviewer in gate.reviewers}
    if rejecting := [reviewer for reviewer, outcome in outcomes.items() if outcome == REJECTED]:
        return Restart(_reviews(copy, gate), f"Rejected by {_named(rejecting)}.", {OUTCOME: REJECTED})
    if silent := [reviewer for reviewer, outcome in outcomes.items() if outcome != APPROVED]:
        advice = f"A retry sends the work back to '{gate.restart_from}'."
        return Blocked(f"No review came from {_named(silent)}, and skipped is not approved. {advice}")
    return Success({OUTCOME: APPROVED})


def _reviews(copy: WorkingCopy, gate: GateStep) -> str:
    reviews = ((reviewer, copy.steps[reviewer]) for reviewer in gate.reviewers)
    return "\n\n".join(
        f"## {reviewer}: {review.outputs[OUTCOME]}" + (review.remarks and f"\n\n{review.remarks}")
        for reviewer, review in reviews
        if OUTCOME in review.outputs
    )


def _named(steps: list[str]) -> str:
    return ", ".join(f"'{step}'" for step in steps)
