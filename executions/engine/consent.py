"""Which approval, if any, a step has been left without."""

from executions.engine.draft import Draft
from executions.engine.states import State
from flows.spec.plan import ApprovalStep, Step


def missing_approval(draft: Draft, step: Step) -> str:
    """A skipped approval approves nothing. `optional` excuses no skip that another approval caused."""
    for gate in _approvals_needed(draft, step):
        standing = draft.steps[gate.id]
        if standing.state is State.SKIPPED and (standing.unapproved or not gate.optional):
            return gate.id
        if standing.unapproved:
            return standing.unapproved
    if step.needs and all(draft.steps[need].unapproved for need in step.needs):
        return draft.steps[step.needs[0]].unapproved
    return ""


def refused_approval(draft: Draft, handler: Step) -> str:
    """A handler runs past any approval but one that is a handler too, which could otherwise guard nothing."""
    for gate in _approvals_needed(draft, handler):
        standing = draft.steps[gate.id]
        is_waived = standing.state is State.SKIPPED and gate.optional and not standing.unapproved
        if gate.is_handler and standing.state is not State.SUCCEEDED and not is_waived:
            return gate.id
    return ""


def _approvals_needed(draft: Draft, step: Step) -> list[ApprovalStep]:
    return [gate for need in step.needs if isinstance(gate := draft.plan.by_id[need], ApprovalStep)]
