"""Which approval, if any, a step has been left without."""

from msgspec.structs import replace

from executions.engine.states import State
from executions.engine.working_copy import WorkingCopy
from flows.language.plan import ApprovalStep, Step


def missing_approval(copy: WorkingCopy, step: Step) -> str:
    """A skipped approval approves nothing. `optional` excuses no skip that another approval caused."""
    for gate in _approvals_needed(copy, step):
        standing = copy.steps[gate.id]
        if standing.state is State.SKIPPED and (standing.unapproved or not gate.optional):
            return gate.id
        if standing.unapproved:
            return standing.unapproved
    if step.needs and all(copy.steps[need].unapproved for need in step.needs):
        return copy.steps[step.needs[0]].unapproved
    return ""


def pass_on_missing_approval(copy: WorkingCopy, step: Step) -> None:
    """Note on a step that a retry has kept that the approval which it once ran behind was skipped this time."""
    kept = copy.steps[step.id]
    if kept.is_done and not kept.unapproved and (approval := missing_approval(copy, step)):
        copy.steps[step.id] = replace(kept, unapproved=approval)


def refused_approval(copy: WorkingCopy, handler: Step) -> str:
    for gate in _approvals_needed(copy, handler):
        standing = copy.steps[gate.id]
        is_waived = standing.state is State.SKIPPED and gate.optional and not standing.unapproved
        if holds_back(gate, handler) and standing.state is not State.SUCCEEDED and not is_waived:
            return gate.id
    return ""


def holds_back(earlier: Step, step: Step) -> bool:
    """Whether the failure of an ancestor keeps the step from running.

    A handler runs past any but an approval that it needs and that is a handler too, which would else guard nothing.
    """
    return not step.is_handler or (
        isinstance(earlier, ApprovalStep) and earlier.is_handler and earlier.id in step.needs
    )


def _approvals_needed(copy: WorkingCopy, step: Step) -> list[ApprovalStep]:
    return [gate for need in step.needs if isinstance(gate := copy.plan.by_id[need], ApprovalStep)]
