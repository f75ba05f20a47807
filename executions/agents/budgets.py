"""Whether a step may send another request."""

from executions.engine.result import Failure
from executions.usage import Usage
from flows.prices import NANODOLLARS, nanodollars
from flows.spec.agents import Budget


def exhaustion(budget: Budget, used: Usage) -> Failure | None:
    if used.requests >= budget.requests:
        spent = f"{used.requests:,} of {budget.requests:,} requests"
    elif budget.tokens and used.tokens >= budget.tokens:
        spent = f"{used.tokens:,} of {budget.tokens:,} tokens"
    elif budget.usd and used.nanodollars >= nanodollars(budget.usd):
        spent = f"${used.nanodollars / NANODOLLARS:g} of ${budget.usd:g}"
    else:
        return None
    return Failure(f"The agent's budget is spent: this step has used {spent}.", retryable=False)
