"""Trying a draft before it is saved: against a case, and against what the flow has done before."""

from typing import Any

from pydantic import Field

from console.schemas.approvals import Detail
from console.schemas.base import Answer
from console.schemas.definitions import DraftBody, Input
from executions.actions.backtest import MOST_EXECUTIONS
from executions.engine.states import State


class RehearseBody(DraftBody):
    case: dict[str, Any] = Field(default_factory=dict, description="A case's `inputs`, `vars` and `steps`.")


class StepControl(Answer):
    step: str
    results: list[str] = Field(description="The first is what happens unless the case says otherwise.")
    outputs: list[Input] = Field(description="Those that the flow reads.")
    fields: list[Input]
    takes_json: bool = Field(description="The flow reads its JSON.")
    calls_flow: bool
    fans_out: bool
    reads_list: bool = Field(description="Its `for_each` reads a file, so the case gives the `items`.")
    most_attempts: int | None = Field(description="Null if a restart can send it round again.")


class CaseForm(Answer):
    name: str
    inputs: list[Input]
    vars: list[Input] = Field(description="Those that the flow reads. Each default is the value that it has now.")
    steps: list[StepControl] = Field(description="Sleeps and gates have none.")


class RehearsedAttempt(Answer):
    n: int
    state: State
    reason: str
    began: int
    ended: int | None
    details: list[Detail]
    outputs: dict[str, str]


class RehearsedStep(Answer):
    state: State
    reason: str
    outputs: dict[str, str]
    attempts: list[RehearsedAttempt]
    unset: list[str] = Field(description="Outputs that the flow reads and that it did not give. They were null.")


class RehearsedMoment(Answer):
    at: int
    step: str
    attempt: int | None
    state: State
    reason: str


class Rehearsal(Answer):
    """Times are virtual seconds from the start."""

    state: State
    reason: str
    halt: str = Field(description="Why it stopped, if the execution had not ended.")
    seconds: int
    inputs: dict[str, str]
    outputs: dict[str, str]
    steps: dict[str, RehearsedStep]
    path: list[RehearsedMoment]
    cases_file: str = Field(description="YAML that holds this case, and expects what it did.")


class BacktestBody(DraftBody):
    limit: int = Field(200, ge=1, le=MOST_EXECUTIONS, description="How many of the last ended executions to replay.")


class BacktestFinding(Answer):
    text: str = Field(description="It follows a count, as in: 3 of 200 would have run `deploy` without asking.")
    certain: bool = Field(description="Whether it is a difference. If not, all that would have followed is unknown.")
    unasked: bool = Field(description="Work would have started without an approval that stood before it then.")
    count: int
    executions: list[str] = Field(description="The newest of them, up to 50.")


class Backtest(Answer):
    """Each execution counts once. One that is known to differ is not also unknown, even if its end is."""

    total: int
    same: int
    different: int
    unknown: int
    findings: list[BacktestFinding] = Field(description="The gravest first, up to 100.")
