"""Bulk actions: one action on many executions, or a backfill."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from console.schemas.base import Answer, Body, Moment
from console.schemas.executions import Wanted
from console.schemas.paging import Paging
from executions.models import BulkKind, BulkState, TargetOutcome


class BulkBody(Body):
    kind: Literal["retry", "run_again", "cancel", "delete"]
    filter: Wanted


class BackfillBody(Body):
    since: Moment
    until: Moment | None = Field(None, description="This time itself is left out. Now, by default.")
    trigger: int | None = Field(None, ge=1, lt=2**63, description="The schedule's id, if the flow has several.")
    at_once: int = Field(1, ge=1, le=50, description="How many of its executions may be under way together.")
    again: bool = Field(False, description="Also start the times that have an execution already.")


class BulkAction(Answer):
    id: int
    kind: BulkKind
    terms: dict[str, Any] = Field(description="Its filter, or the backfill's schedule and period.")
    by: str
    state: BulkState
    reason: str = Field(description="Why it stopped.")
    total: int
    done: int
    refused: int
    created_at: datetime
    finished_at: datetime | None


class TargetFilter(Paging):
    outcome: TargetOutcome | None = None


class BulkTarget(Answer):
    execution: str = Field(description="Empty in a backfill.")
    scheduled_at: datetime | None
    outcome: TargetOutcome = Field(description="`done` says that the action was taken, not how the execution ends.")
    reason: str
    started: str = Field(description="The execution that running again or a backfill started.")
