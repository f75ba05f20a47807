"""Approval requests and decisions."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from console.api.paging import Paging
from console.api.schemas.base import Answer, Body
from executions.engine.states import ApprovalState


class ApprovalFilter(Paging):
    state: ApprovalState | None = None
    execution: str = ""
    mine: bool = Field(False, description="Only open requests that the caller can decide, soonest deadline first.")
    closed: bool = Field(False, description="Only requests that are no longer open.")


class DecisionBody(Body):
    decision: Literal["approve", "deny"]
    comment: str | None = None
    digest: str | None = Field(None, description="The digest of the request that was read: 409 if it is not current.")


class Vote(Answer):
    by: str
    decision: Literal["approve", "deny"]
    comment: str
    at: datetime


class Approval(Answer):
    name: str
    execution: str
    flow: str
    step: str
    target: str
    note: str = Field(description="Why it is asked, where that is not plain.")
    state: ApprovalState
    digest: str
    approvers: list[str]
    started_by: str
    created_at: datetime
    expires_at: datetime | None
    closed_at: datetime | None
    votes: list[Vote]
    can_decide: bool
    cannot_decide_reason: str | None


class Inbox(Answer):
    waiting: int = Field(description="How many open requests the caller can decide.")
