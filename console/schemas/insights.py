"""Insights, and a workspace's budget."""

from datetime import date, datetime

from ninja import Schema
from pydantic import Field

from console.schemas.base import Answer, Body, Moment, Usage
from executions.insights.periods import Grain

MOST_ROWS = 100


class InsightsFilter(Schema):
    flow: str = ""
    since: Moment | None = Field(None, description="By default, 30 days before `until`.")
    until: Moment | None = Field(None, description="Not included. By default, the end of today.")
    timezone: str = Field("UTC", max_length=64, description="The zone whose days the series follows.")


class RunFigures(Answer):
    runs: int
    succeeded: int
    failed: int
    cancelled: int
    failure_rate: float | None = Field(description="From 0 to 1, among those that succeeded or failed.")
    median_seconds: float | None = Field(description="Of those that succeeded or failed, to within 2%.")
    p95_seconds: float | None


class SeriesPoint(RunFigures):
    since: datetime
    until: datetime


class FlowRuns(RunFigures):
    flow: str
    trial: bool = Field(description="These executions tried an agent. No flow has the name.")


class StepRuns(Answer):
    flow: str
    step: str
    runs: int = Field(description="The executions in which an attempt at it succeeded or failed.")
    failed: int = Field(description="Those in which one failed.")
    flaky: int = Field(description="Those in which one failed, and a later one succeeded.")
    mean_seconds: float = Field(description="Of one attempt.")
    longest_seconds: float


class Waits(Answer):
    count: int
    total_seconds: float
    mean_seconds: float
    longest_seconds: float


class NamedWaits(Waits):
    name: str


class NamedUsage(Usage):
    name: str


class Insights(Answer):
    """About the executions that were started in the period. Steps, people and spend have at most 100 rows a list."""

    since: datetime
    until: datetime
    timezone: str
    grain: Grain
    total: RunFigures = Field(description="Without `flow`, child executions are left out. So they are of `series`.")
    series: list[SeriesPoint]
    flows: list[FlowRuns] = Field(description="Each with all its executions, whoever called it.")
    slowest_steps: list[StepRuns]
    flakiest_steps: list[StepRuns]
    waiting: Waits = Field(description="From a request's opening until it was decided or expired. Asks count too.")
    waiting_by_approver: list[NamedWaits] = Field(description="Until that person's vote.")
    waiting_by_group: list[NamedWaits] = Field(description="For the requests that named the group or the role.")
    spend: Usage = Field(description="With `flow`, also that of the flows which it called.")
    spend_by_flow: list[NamedUsage] = Field(description="By the flow whose own step ran the agent.")
    spend_by_agent: list[NamedUsage]
    spend_by_model: list[NamedUsage]


class BudgetBody(Body):
    """The limits for each month. One that is left out or null does not apply."""

    usd: float | None = Field(None, ge=0.0001, le=10**8)
    tokens: int | None = Field(None, ge=1, le=10**15)


class MonthlyBudget(Answer):
    usd: float | None
    tokens: int | None
    month: date = Field(description="The first day of this month, in UTC.")
    usage: Usage = Field(description="In this month, with that of executions which have been deleted since.")
    share: float = Field(description="How much of the nearest limit is used. At 1, no request is sent.")
    warning: str | None = Field(description="Set once 80% is used.")
