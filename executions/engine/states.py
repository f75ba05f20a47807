"""The states that executions, steps and attempts go through."""

from enum import StrEnum


class State(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    WAITING = "Waiting"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    SKIPPED = "Skipped"
    CANCELLED = "Cancelled"


UNDER_WAY = frozenset({State.RUNNING, State.WAITING})
DONE = frozenset({State.SUCCEEDED, State.SKIPPED})
BROKEN = frozenset({State.FAILED, State.CANCELLED})
ENDED = DONE | BROKEN


class ApprovalState(StrEnum):
    PENDING = "Pending"
    APPROVED = "Approved"
    DENIED = "Denied"
    CHANGES_REQUESTED = "ChangesRequested"
    EXPIRED = "Expired"
    CANCELLED = "Cancelled"
