"""Where an execution's work was sent back, which is where each of its rounds ends."""

from datetime import datetime
from typing import Any

from executions.engine.states import ApprovalState, State
from executions.models import Execution
from flows.compiled import plan_of
from flows.language.contract import APPROVED, OUTCOME
from flows.language.plan import GateStep, Step


def restarts(execution: Execution) -> dict[int, datetime]:
    """Return the end time of each attempt that sent the work back, by the attempt's id."""
    senders = {step.id: step for step in plan_of(execution.version_id).in_order if step.restart_from}
    if not senders:
        return {}
    attempts = execution.attempts.filter(step__in=senders, state=State.SUCCEEDED)
    rows: Any = attempts.values("pk", "finished_at", "step", "report", "outputs", "approvals__state")
    return {row["pk"]: row["finished_at"] for row in rows if _sent_back(senders[row["step"]], row)}


def round_at(execution: Execution, moment: datetime) -> int:
    return 1 + sum(ended <= moment for ended in restarts(execution).values())


def _sent_back(step: Step, attempt: dict[str, Any]) -> bool:
    if isinstance(step, GateStep):
        return bool(attempt["outputs"].get(OUTCOME) != APPROVED)
    if attempt["report"]:
        return bool(attempt["report"]["status"] == "restart")
    return bool(attempt["approvals__state"] == ApprovalState.CHANGES_REQUESTED)
