"""A skipped checkpoint lets the other branch of a join go on, but approves nothing on its own branch."""

from executions.engine.draft import Draft
from executions.engine.states import State
from flows.spec.plan import ApprovalStep, Step


def bypassed_checkpoint(draft: Draft, step: Step) -> str | None:
    """One that the step would get round merely by also needing work from before it."""
    ran = {need for need in step.needs if draft.steps[need].state is not State.SKIPPED}
    if step.id not in draft.plan.contracts or ran.issuperset(step.needs):
        return None
    ancestors = draft.plan.ancestors
    skipped = (each.id for each in draft.plan.steps_of(ApprovalStep) if draft.steps[each.id].state is State.SKIPPED)
    return next((each for each in skipped if each in ancestors[step.id] and ran <= ancestors[each]), None)
