"""Schedules and webhooks."""

from datetime import datetime

from pydantic import Field

from console.schemas.base import Answer, Body
from executions.engine.states import State
from executions.models import FiringOutcome
from executions.triggers.pausing import HeldChoice
from flows.language.triggers import Scheme, TriggerKind


class PauseBody(Body):
    paused: bool
    held: HeldChoice = Field("run", description="On resuming: what to do with the deliveries that a webhook holds.")


class PausedTriggers(Answer):
    positions: list[int] = Field(description="Their places in the draft's `triggers`, from 0.")


class ScheduleBody(Body):
    cron: str = Field(max_length=256)
    timezone: str = Field("UTC", max_length=64)


class Schedule(Answer):
    cron: str
    timezone: str
    summary: str = Field(description="The line in words.")
    next: list[datetime] = Field(description="Its next five times.")


class Webhook(Answer):
    name: str
    url: str
    secret: str = Field(description="The secret's name.")
    secret_is_set: bool
    verify: Scheme
    event: str | None = Field(description="The event that it sends, in place of starting the flow.")
    key: str | None
    when: str | None


class Firing(Answer):
    """A schedule's time that came, or a delivery to a webhook."""

    id: int
    at: datetime
    outcome: FiringOutcome
    reason: str
    execution: str = Field(description="The one that it made, that took its event, or that kept it from making one.")
    state: State | None = Field(description="That execution's, unless it has been deleted.")
    due_at: datetime | None = Field(description="The schedule's time.")
    event: str = Field(description="What its sender says happened, such as its `X-GitHub-Event`.")
    delivery: str = Field(description="Its id, such as its `X-GitHub-Delivery` or `Idempotency-Key`.")


class Trigger(Answer):
    id: int = Field(description="It stays the same through later versions of the flow.")
    kind: TriggerKind
    schedule: Schedule | None
    webhook: Webhook | None
    inputs: dict[str, str] = Field(description="As written.")
    starter: str = Field(description="Who counts as starting its executions: who saved the version, or took it over.")
    paused_by: str | None = Field(description="Null unless it is paused. The starter, if their leaving paused it.")
    orphaned: bool = Field(description="Its starter stopped being an editor. Whoever resumes it becomes its starter.")
    held: int = Field(description="How many deliveries wait for it to be resumed.")
    removed: bool = Field(description="The current version no longer has it. It is listed while it holds deliveries.")


class WebhookToken(Answer):
    token: str
