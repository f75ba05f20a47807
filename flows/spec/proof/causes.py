"""Why an approval is no guard of a step, and who may give one."""

from collections.abc import Collection

from flows.spec.plan import ApprovalStep, Plan
from flows.spec.wording import quoted

# Each takes in those before it.
_ROLES = ("role:admin", "role:editor", "role:viewer")


def way_round(plan: Plan, step_id: str, approval: ApprovalStep) -> str:
    """A clause, for an approval that comes before the step and does not guard it."""
    name = quoted(approval.id)
    if plan.by_id[step_id].is_handler and not (approval.is_handler and approval.id in plan.by_id[step_id].needs):
        return f"`run_on: {plan.by_id[step_id].run_on}` runs whether or not {name} was given"
    if approval.optional and (approval.when or approval.is_handler):
        return f"{name} is optional, and can be skipped"
    return f"{name} can be skipped, and another need then leads round it"


def beyond(approvers: Collection[str], allowed: Collection[str]) -> list[str]:
    """Those approvers who may be someone that `allowed` does not name."""
    widest = max((_ROLES.index(key) for key in allowed if key in _ROLES), default=-1)
    is_everyone = widest == len(_ROLES) - 1
    return [key for key in approvers if not is_everyone and key not in (*allowed, *_ROLES[: widest + 1])]
