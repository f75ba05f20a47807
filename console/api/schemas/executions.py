"""Executions, with their steps, attempts and history."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from console.api.paging import Paging
from console.api.schemas.base import Answer, Body, Moment
from console.api.schemas.language import Graph
from executions.engine.states import State


class StartBody(Body):
    flow: str
    version: int | None = Field(None, ge=1, lt=2**31)
    inputs: dict[str, Any] | None = None


class RetryBody(Body):
    feedback: str | None = Field(None, description="Added to an agent's prompt; `$SAYSO_FEEDBACK` for a run step.")


class ExecutionFilter(Paging):
    flow: str = ""
    state: State | None = None
    started_by: str = ""
    since: Moment | None = None
    until: Moment | None = None


class ExecutionMetadata(Answer):
    name: str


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
    parent: str | None
    status: Status
    step_counts: dict[str, int]


class ExecutionSpec(Answer):
    flow: str
    version: int
    inputs: dict[str, str]
    started_by: str
    flow_spec: dict[str, Any]
    drive: str
    drive_path: str
    parent: str | None
    depth: int


class Attempt(Answer):
    n: int
    name: str = Field(description="The run, approval, child execution or event that the attempt made.")
    state: State = Field(description="`Pending` while it is queued.")
    reason: str
    node: str
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    outputs: dict[str, str]
    feedback: str = Field(description="What a request for changes, or a person's retry, told it.")
    command: list[str] = Field(description="The program and its arguments, as run.")
    confinement: str = Field(
        description="`bubblewrap`, `landlock`, `docker`, `podman` or `none`; empty for no program."
    )


class Step(Answer):
    state: State
    reason: str
    due_at: datetime | None = Field(description="When its sleep, backoff or wait runs out.")
    attempts: list[Attempt]
    outputs: dict[str, str]


class Event(Answer):
    name: str
    data: dict[str, str]
    sent_by: str
    at: datetime


class ReceiptLink(Answer):
    step: str
    attempt: int
    agent: str
    run: str


class Execution(Answer):
    metadata: ExecutionMetadata
    spec: ExecutionSpec
    status: Status
    steps: dict[str, Step]
    outputs: dict[str, str]
    events: list[Event]
    receipts: list[ReceiptLink]
    graph: Graph
    seq: int = Field(description="The last journal entry that this answer reflects.")


class JournalEntry(Answer):
    """One recorded change. The WebSocket sends the same shape."""

    type: Literal["execution", "step", "attempt", "approval", "event"]
    execution: str
    seq: int
    at: datetime
    actor: str | None
    step: str | None
    attempt: int | None
    state: str
    reason: str


class Receipt(Answer):
    run: str
    execution: str
    step: str
    attempt: int
    agent: str
    version: int
    state: State
    command: list[str]
    prompt_digest: str | None
    answer_digest: str | None
    started_at: datetime | None
    finished_at: datetime | None


class FolderEntry(Answer):
    name: str
    kind: Literal["file", "folder", "other"]
    size: int
    modified_at: datetime


class Folder(Answer):
    items: list[FolderEntry]
