"""Approval requests and decisions."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from console.schemas.artifacts import Artifact
from console.schemas.base import Answer, Body
from console.schemas.definitions import Input
from console.schemas.executions import StartingTrigger
from console.schemas.paging import Paging
from executions.approvals.eligibility import Verdict
from executions.engine.states import ApprovalState


class ApprovalFilter(Paging):
    state: ApprovalState | None = None
    execution: str = ""
    mine: bool = Field(False, description="Only open requests that the caller can approve, soonest deadline first.")
    voted: bool = Field(False, description="Only requests on which the caller has a vote that counts.")
    closed: bool = Field(False, description="Only requests that are no longer open, the latest to close first.")
    q: str = Field(
        "", max_length=200, description="Words that are all in its name, question, inputs, details or labels."
    )
    flow: str = Field("", max_length=200)
    input: list[str] = Field([], max_length=10, description="`NAME=VALUE`: an input, or a detail of one from outside.")
    label: list[str] = Field([], max_length=10, description="`NAME=VALUE`: its own label, or its flow's.")
    decided_by: str = Field(
        "", max_length=150, description="Only requests on which this person has a vote that counts."
    )


class DecisionBody(Body):
    decision: Verdict
    comment: str | None = Field(None, description="Required for `request_changes`.")
    fields: dict[str, Any] | None = Field(None, description="The form, for approving. A quorum must agree on it.")
    digest: str | None = Field(None, description="The digest of the request that was read: 409 if it is not current.")


class ReadRequest(Body):
    name: str
    digest: str = Field(description="As it was read. The request is refused if this is not current.")


class DecisionsBody(Body):
    decision: Literal["approve", "deny"]
    comment: str = ""
    requests: list[ReadRequest] = Field(min_length=1, max_length=100)


class DecisionResult(Answer):
    name: str
    refusal: str | None = Field(description="Why this one was not decided. Null if it was.")


class Decisions(Answer):
    items: list[DecisionResult]


class Escalation(Body):
    after_seconds: int
    to: list[str]


class ReassignBody(Body):
    to: list[str] = Field(min_length=1, max_length=50, description="The approvers to add.")


class AskBody(Body):
    target: str = Field(description="The question, in up to 64 KiB.")
    details: dict[str, Any] | str = Field(
        {}, description="Facts to show, in up to 64 KiB. A `command` is shown as a command, and a `diff` as a diff."
    )
    files: dict[str, str] = Field({}, description="Text by path. With `binaries`, up to 20 files and 8 MiB.")
    binaries: dict[str, str] = Field({}, description="Base64 by path.")
    approvers: list[str] | None = Field(None, description="Editors and admins, unless the token has its own.")
    exclude: list[str] | None = None
    escalate: list[Escalation] | None = None
    quorum: int | None = None
    fields: list[dict[str, Any]] | None = Field(None, description="A form, as an approval step has it.")
    wait_seconds: int | None = Field(None, ge=1, description="Until it expires: a day by default, and a week at most.")
    labels: dict[str, str] = Field({}, max_length=20)


class ComingEscalation(Answer):
    at: datetime
    to: list[str]


class Vote(Answer):
    by: str
    on_behalf_of: str | None = Field(description="The absent approver for whom the voter covered.")
    decision: Verdict
    comment: str
    fields: dict[str, str]
    at: datetime
    lapsed: bool = Field(description="The voter stopped being an approver while the request was open.")


class File(Answer):
    path: str
    kind: Literal["text", "markdown", "diff", "image", "binary"]
    size: int
    digest: str = Field(description="For a masked file, made with the server's key, so that it confirms no guess.")
    masked: bool = Field(description="A secret in it is shown as `***`. Its size is that of what is shown.")


class RequestedCall(Answer):
    agent: str
    tool: str = Field(description="One of Sayso's own, or `server/tool`.")
    arguments: str = Field(description="Indented JSON, exactly as it runs. Invisible characters are escaped.")
    run: str = Field(description="Names the receipt, whose transcript is the conversation so far.")
    n: int = Field(description="Its number in that transcript.")


class Approval(Answer):
    name: str
    execution: str = Field(description="Empty for a request from outside, as `flow` and `step` are.")
    flow: str
    step: str
    target: str
    details: dict[str, str] | None = Field(description="Null unless it is from outside. What is no string is JSON.")
    labels: dict[str, str]
    glance: dict[str, str] = Field(description="Up to 20 of its inputs or details, each cut to 80 characters.")
    tool_call: RequestedCall | None = Field(description="Set if it is a model agent that asks, about one call.")
    blocked: bool = Field(
        description="It is about a blocked step: approving retries that, with the comment as feedback, "
        "and denying cancels the execution."
    )
    note: str = Field(description="Why it is asked, where that is not plain, and where a secret is masked.")
    state: ApprovalState
    digest: str = Field(description="Covers the target, the details and the files.")
    approvers: list[str] = Field(description="As they are now: computed, escalated and reassigned ones included.")
    excluded: list[str]
    escalations: list[ComingEscalation] = Field(description="Those still to come, the next first.")
    why_you: str | None = Field(description="How it came to the caller, if it did.")
    quorum: int
    self_approval: bool
    restart_from: str | None = Field(description="The step that `request_changes` sends the work back to.")
    fields: list[Input]
    files: list[File] = Field(description="For a checkpoint: `changes.diff`, then artifacts as `step/key`.")
    can_open_files: bool
    cannot_open_files_reason: str | None
    started_by: str
    trigger: StartingTrigger | None
    created_at: datetime
    expires_at: datetime | None
    closed_at: datetime | None
    votes: list[Vote]
    can_decide: bool = Field(description="Whether the caller can approve it now.")
    cannot_decide_reason: str | None
    decisions: list[Verdict] = Field(description="All that the caller can do now. A barred starter can still deny.")
    can_withdraw: bool = Field(description="The caller has approved it, and it still waits for the rest of its quorum.")
    can_cancel: bool = Field(description="It is open and from outside, and the caller can withdraw it.")


class Inbox(Answer):
    waiting: int = Field(description="How many open requests the caller can approve, counted up to 100.")


class Evidence(Answer):
    step: str
    kind: str
    attempt: int
    name: str = Field(description="The run, approval, child execution or event that the attempt made.")
    outputs: dict[str, str]
    has_answer: bool
    artifacts: list[Artifact] = Field(description="Their files are among the request's, unless too large or too many.")


class Piece(Answer):
    kind: Literal["text", "value", "secret", "unknown", "cut"]
    text: str = Field(description="For `secret` and `unknown`, the names that it reads. A `cut` ends its word early.")


class Detail(Answer):
    label: str
    words: list[list[Piece]] = Field(description="One item for each word of a command, and otherwise just one.")


class OwnFiles(Answer):
    """Read them in the `bundle` of that version of the step's flow."""

    version: int
    count: int
    named: list[str] = Field(description="The paths of those that the step itself names.")


class Consequence(Answer):
    flow: str
    step: str
    kind: str
    description: str
    level: int = Field(description="0 in the request's flow, above 0 in a child flow, below 0 in a calling flow.")
    when: str | None
    when_holds: bool | None = Field(description="What `when` comes to, if that is known already.")
    only_on_failure: bool = Field(description="It runs only if a step before it fails, and none has yet.")
    even_if_denied: bool = Field(description="It is a handler that a denial does not hold back.")
    also_needs: list[str] = Field(description="Other approvals that must still be given before it starts.")
    per_item: bool = Field(description="It is inside a `for_each`, and the counts below are for one item.")
    most_attempts: int = Field(description="In each round.")
    most_rounds: int
    details: list[Detail]
    files: OwnFiles | None = Field(description="The flow's own files, if the step can read them.")


class Change(Answer):
    subject: str
    diff: str | None = Field(description="Unified hunks. Null for what is not text, or is too long to compare.")


class Briefing(Answer):
    """What an approver needs in order to decide."""

    inputs: dict[str, str]
    evidence: list[Evidence] = Field(description="The steps before it, as they stood when it was asked.")
    consequences: list[Consequence] = Field(description="What runs if it is approved.")
    has_more_consequences: bool
    masked: bool = Field(description="A secret is shown as `***` in the inputs, the evidence or the consequences.")
    still_can: list[str] = Field(description="Up to 50 of the people who can still approve.")
    still_can_count: int
    stranded: bool = Field(description="Too few people are left to approve it, so an admin can reassign it.")
    round: int = Field(description="The execution's round, from 1. Each sending back of the work begins one.")
    previous: Approval | None
    changes: list[Change] = Field(description="What differs from the previous request.")
    next: str | None = Field(description="The request that followed this one, if any.")
