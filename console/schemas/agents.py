"""Agents' runs: trials, receipts and transcripts."""

from datetime import datetime

from ninja import Schema
from pydantic import Field

from console.schemas.base import Answer, Body, Usage
from executions.engine.states import State
from executions.models import CallState, EntryKind
from flows.connections.providers import ProviderKind


class TrialBody(Body):
    """Either `source`, or `agent` with an optional `version`."""

    prompt: str
    source: str | None = Field(None, description="An agent's YAML or JSON, which need not be saved.")
    agent: str | None = Field(None, description="The name of a saved agent.")
    version: int | None = Field(None, ge=1, lt=2**31, description="The current one by default.")


class ProviderChoice(Answer):
    name: str
    kind: ProviderKind
    models: list[str] = Field(description="Those that an admin gave a price. Any other may be named too.")


class ServerChoice(Answer):
    name: str
    description: str


class AgentChoices(Answer):
    """What an agent can name in this workspace."""

    providers: list[ProviderChoice]
    mcp_servers: list[ServerChoice]


class _Call(Answer):
    n: int = Field(description="Counts the run's calls from 1.")
    tool: str = Field(description="One of Sayso's own, or `server/tool`.")
    state: CallState = Field(
        description="`Pending` until it begins, so also while it waits for a decision. An `Interrupted` call may have "
        "acted. `Invalid`, `Blocked` (by a guardrail), `Denied`, `Expired` and `Cancelled` calls never began."
    )
    approval: str | None = Field(description="The name of its request, if people were asked.")
    approved_by: str | None
    denied_by: str | None
    started_at: datetime | None
    finished_at: datetime | None


class ReceiptedCall(_Call):
    arguments_digest: str
    result_digest: str | None


class ToolCall(_Call):
    arguments: str = Field(description="Indented JSON, exactly as it runs. For an `Invalid` call, what the model sent.")


class Receipt(Answer):
    run: str
    execution: str
    step: str
    attempt: int
    agent: str
    version: int | None = Field(description="Null for the trial of a draft.")
    agent_digest: str = Field(description="Of the agent's source.")
    model: str | None = Field(description="`provider/model`. Null for a command agent.")
    command: list[str]
    state: State
    reason: str
    prompt_digest: str | None
    answer_digest: str | None
    usage: Usage | None = Field(description="Null for a command agent.")
    tool_calls: list[ReceiptedCall]
    started_at: datetime | None
    finished_at: datetime | None
    digest: str | None = Field(
        description="Covers all the other fields, and is in the audit log. Null until the run is over."
    )


class TranscriptQuery(Schema):
    limit: int = Field(100, ge=1, le=500)
    cursor: str = Field("", pattern=r"^[0-9]{0,18}$", description="The `cursor` of the answer before.")


class TranscriptEntry(Answer):
    id: int
    at: datetime
    kind: EntryKind = Field(
        description="`prompt` is whatever Sayso says to the model, and `note` a request that gave no reply. A call has "
        "a `tool_call` entry, a `tool_approval` entry if people are asked, and a `tool_result` entry when it is over."
    )
    text: str = Field(description="For `tool_result`, what the model is told. A reply of only calls has none.")
    usage: Usage | None = Field(description="For a `reply` or a `note`: that of its one request.")
    call: ToolCall | None = Field(description="As it stands now. Of the entries with one `n`, the last read is newest.")


class Transcript(Answer):
    items: list[TranscriptEntry] = Field(description="Oldest first.")
    next: str | None = Field(description="Set if more entries exist already.")
    cursor: str = Field(description="Where to go on from, also when there is nothing more yet.")
    complete: bool = Field(description="Nothing will follow these entries.")
    usage: Usage = Field(description="Of the whole run so far.")
