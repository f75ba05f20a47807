"""Executions, with their steps, attempts, items and history."""

from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Schema
from pydantic import ConfigDict, Field

from console.schemas.artifacts import Artifact, Published, Reference, Report
from console.schemas.base import Answer, Body, Moment, Usage
from console.schemas.definitions import Graph
from console.schemas.paging import Paging
from executions.engine.states import State
from executions.models.executions import Hold
from flows.language.triggers import TriggerKind

Used = Annotated[Usage | None, Field(description="By model agents, those of child flows included. Null if none ran.")]
Phase = Literal["running", "person", "event", "sleep", "child"]


class StartBody(Body):
    flow: str
    version: int | None = Field(None, ge=1, lt=2**31)
    inputs: dict[str, Any] | None = Field(
        None, description='Text, or for a file or a directory `{"upload": …}` or `{"artifact": id}`.'
    )
    worktree: Reference | None = Field(None, description="A directory of which the working tree starts as a copy.")


class RetryBody(Body):
    feedback: str | None = Field(None, description="Added to an agent's prompt; `$SAYSO_FEEDBACK` for a run step.")


class Wanted(Schema):
    """A filter of executions. All that is given must hold."""

    model_config = ConfigDict(extra="forbid")

    q: str = Field("", max_length=200, description="Whole words, each in its name, inputs, keys or reason.")
    name: str = ""
    flow: str = ""
    state: State | None = None
    input: list[str] = Field([], max_length=10, description="`NAME=VALUE`, exactly.")
    label: list[str] = Field([], max_length=10, description="`NAME=VALUE`: a label of the version that it ran.")
    started_by: str = ""
    trigger: str = Field("", description="`schedule`, `webhook`, `manual`, or a trigger's name.")
    failed_step: str = Field("", description="The id of a step that is `Failed` in it.")
    ran_step: str = Field("", description="The id of a step at which an attempt succeeded or failed.")
    flaky_step: str = Field("", description="The id of a step that failed, and succeeded in a later attempt.")
    waited_for: str = Field("", description="`user:NAME` voted in it, or a closed request named this group or role.")
    agent: str = Field("", description="A model agent that ran in it, or in a child.")
    model: str = Field("", description="The same for a `provider/model`.")
    since: Moment | None = None
    until: Moment | None = None
    children: bool = Field(True, description="With `false`, those that another execution started are left out.")


class ExecutionFilter(Wanted, Paging):
    pass


class ExecutionMetadata(Answer):
    name: str


class StartingTrigger(Answer):
    """What started an execution or its root, if no person did. `started_by` is then the trigger's starter."""

    kind: TriggerKind
    name: str = Field(description="A webhook's name, or a schedule's cron line and zone.")


class Status(Answer):
    state: State
    reason: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class ExecutionSummary(Answer):
    metadata: ExecutionMetadata
    flow: str
    version: int
    started_by: str
    trigger: StartingTrigger | None
    parent: str | None
    trial: bool = Field(description="It tries an agent. No flow of its name exists, so it cannot be started again.")
    glance: dict[str, str] = Field(description="Its first 20 inputs, each cut to 80 characters.")
    status: Status
    step_counts: dict[str, int]
    usage: Used


class ExecutionSpec(Answer):
    flow: str
    version: int
    inputs: dict[str, str]
    vars: dict[str, str] = Field(description="Fixed at the start. An environment's are named as `production/REGION`.")
    assets: dict[str, Artifact] = Field(description="The inputs that were given as files or directories.")
    worktree: Artifact | None = Field(description="What the working tree started from.")
    started_by: str
    trigger: StartingTrigger | None
    flow_spec: dict[str, Any]
    drive: str
    drive_path: str
    parent: str | None
    depth: int
    trial: bool = Field(description="It tries an agent. No flow of its name exists, so it cannot be started again.")


class Pause(Answer):
    began_at: datetime
    ended_at: datetime | None


class Attempt(Answer):
    n: int
    name: str = Field(description="The run, approval, child execution or event that the attempt made.")
    state: State = Field(description="`Pending` while it is queued.")
    reason: str
    stopping: bool = Field(description="It has ended, but its program, or one of a child, has yet to exit.")
    node: str
    label: str = Field(description="The label of the runners that may take it. Empty if it runs on the server.")
    runner: str = Field(description="The name of the runner that took it.")
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    pauses: list[Pause] = Field(description="When its agent waited for decisions on tool calls, in order.")
    backs_off: bool = Field(description="It failed, and its step's backoff runs from its end to the next attempt.")
    outputs: dict[str, str]
    json_bytes: int | None = Field(description="The size of its JSON, if it gave any.")
    feedback: str = Field(description="What a request for changes, or a person's retry, told it.")
    feedback_from: dict[str, int] | None = Field(description="The attempts, by step, whose artifacts came with that.")
    result: Report | None = Field(description="For a step of a TOML flow.")
    sent_back: bool = Field(description="It succeeded by sending the work back, which begins the next round.")
    artifacts: list[Artifact]
    command: list[str] = Field(description="The program and its arguments, as run.")
    confinement: str = Field(
        description="`bubblewrap`, `landlock`, `docker`, `podman`, `none` or `http`; empty for no program."
    )
    items: dict[str, int] | None = Field(description="For a step with `for_each`: how many items are in each state.")
    usage: Used


class StepRetry(Answer):
    max: int = Field(description="How many attempts may follow the first. Behind an approval, the default is none.")
    backoff_seconds: int


class Step(Answer):
    state: State
    reason: str
    blocked: bool = Field(description="It is `Waiting` for a person to grant it another attempt.")
    excused: bool = Field(description="It is `Failed`, and its `allow_failure` let the execution go on.")
    due_at: datetime | None = Field(description="When its sleep, backoff or wait runs out.")
    retry: StepRetry
    phase: Phase = Field(description="What its attempts do, or wait for, between their start and their end.")
    attempts: list[Attempt]
    outputs: dict[str, str]
    masked: list[str] = Field(description="The outputs in which a secret was masked. Whatever would use one fails.")
    usage: Used


class Event(Answer):
    name: str
    data: dict[str, str]
    sent_by: str
    at: datetime


class ReceiptLink(Answer):
    step: str
    attempt: int
    agent: str
    model: str | None = Field(description="Null for a command agent, which has no transcript.")
    run: str
    has_answer: bool


class Queue(Answer):
    """Where an execution stands while the flow's `concurrency` holds it back."""

    key: str
    limit: int
    place: int = Field(description="1 if it is the next to start.")
    behind: str | None = Field(description="The execution just before it in the queue.")
    holders: list[str] = Field(description="The first ten of those that are under way.")


class Execution(Answer):
    metadata: ExecutionMetadata
    spec: ExecutionSpec
    status: Status
    cause: str | None = Field(description="The step that made it `Failed` or `Waiting`. A timeout has none.")
    held: bool = Field(description="It is `Pending` until what its reason names is resumed.")
    budget_warning: str | None = Field(description="Set once 80% of its `budget` is used.")
    held_for: Hold | None = Field(description="Whose pause that is.")
    paused_by: str | None = Field(description="Who paused it. No step starts until it is resumed.")
    queue: Queue | None
    steps: dict[str, Step]
    outputs: dict[str, str]
    published: list[Published] = Field(description="Empty until it has succeeded.")
    files_closed: str | None = Field(description="Why only admins can open its files and artifacts, if that is so.")
    events: list[Event]
    receipts: list[ReceiptLink]
    usage: Used
    graph: Graph
    seq: int = Field(description="The last journal entry that this answer reflects.")


class StartedExecution(Execution):
    already_started: bool = Field(description="Nothing was started: this earlier execution has the `unique_key`.")


class JournalEntry(Answer):
    """One recorded change. The WebSocket sends the same shape."""

    type: Literal["execution", "step", "attempt", "approval", "event", "item"]
    execution: str
    seq: int
    at: datetime
    actor: str | None
    step: str | None
    attempt: int | None
    state: str
    reason: str


class LogMatch(Answer):
    line: int = Field(description="From 1.")
    offset: int = Field(description="Of the line's first byte, for `Range`.")
    excerpt: str = Field(description="The first match in the line, with up to 100 characters on each side.")


class LogMatches(Answer):
    total: int = Field(description="How many lines of the whole log match.")
    items: list[LogMatch]


class ItemFilter(Paging):
    attempt: int | None = Field(None, ge=1, lt=2**31, description="The last if left out.")
    state: list[State] = Field([], description="Any of these.")


class Item(Answer):
    n: int = Field(description="Its place in the list, from 1. As a `cursor`, it gives the items after it.")
    item: str = Field(description="Compact JSON, cut to 500 characters. `results.json` has all of it.")
    state: State
    reason: str
    execution: str | None = Field(description="Its child, once that has been started.")
    run_name: str | None = Field(description="For a step that is no `flow`: the run of its program, once queued.")
    is_kept: bool = Field(description="Its result comes from an earlier attempt.")
    started_at: datetime | None
    finished_at: datetime | None
    outputs: dict[str, str]


class ItemRun(Answer):
    """The run of a step's program for one item."""

    attempt: Attempt
    receipt: ReceiptLink | None
