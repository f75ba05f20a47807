"""Runners. Only the answer that makes one holds its token."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from console.schemas.base import Answer
from console.schemas.secrets import ProtectionBody, RoleOrGroup


class RunnerBody(ProtectionBody):
    name: str
    labels: list[str] = Field(description="What steps name in `runner`. From 1 to 20.")


class RunnerChange(ProtectionBody):
    """A field that is left out stays as it is. Null lifts a protection."""

    labels: list[str] | None = None


class RunningStep(Answer):
    execution: str
    step: str
    item: int | None
    started_at: datetime


class Runner(Answer):
    name: str
    labels: list[str]
    requires_approval_by: RoleOrGroup | None
    flows: list[str] | None
    state: Literal["online", "offline", "wrong_version"]
    seen_at: datetime | None = Field(description="Its last call, to within a minute. Null until its first.")
    version: str
    slots: int
    secrets: list[str] = Field(description="The names of those that it has of its own.")
    running: list[RunningStep]
    created_by: str
    created_at: datetime


class NewRunner(Runner):
    token: str = Field(description="For SAYSO_TOKEN. It cannot be had again.")
