"""Diagnostics and graphs. Lines and columns count from 1, in code points; an end is just past the last character."""

from typing import Literal

from pydantic import Field

from console.api.schemas.base import Answer
from flows.spec.triggers import TriggerKind


class Span(Answer):
    file: str = Field(description="Its path among a TOML flow's files. Empty for YAML.")
    line: int
    column: int
    end_line: int
    end_column: int


class Fix(Span):
    title: str
    text: str


class Diagnostic(Span):
    severity: Literal["error", "warning"]
    code: str
    message: str
    fix: Fix | None


class GraphNode(Answer):
    id: str
    kind: str
    summary: str
    description: str
    needs: list[str]
    when: str | None
    retry: int | None
    repeat: int | None
    restart_from: str | None = Field(description="A node, or a call.")
    span: Span
    call: str | None = Field(description="The call of a nested flow that it is part of. `a/b` is itself part of `a`.")
    run_on: Literal["failure", "always"] | None = Field(description="Set for a handler.")
    max_parallel: int | None = Field(description="Set for a step with `for_each`.")


class GraphTrigger(Answer):
    kind: TriggerKind
    name: str = Field(description="A webhook's name, or a schedule's cron line and zone.")
    summary: str = Field(description="A schedule in words, or a webhook's condition.")
    span: Span


class GuardGroup(Answer):
    """Steps that cannot start until all these approvals are given. Whatever guards one of those guards them too."""

    approvals: list[str]
    steps: list[str]


class Graph(Answer):
    nodes: list[GraphNode]
    triggers: list[GraphTrigger] = Field(default_factory=list)
    guards: list[GuardGroup] | None = Field(None, description="Null while the flow has errors.")


class Problem(Answer):
    """Every error's body."""

    detail: str
    diagnostics: list[Diagnostic] | None = None
