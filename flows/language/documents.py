"""What a reader makes of a source file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from flows.language.agents import Agent
from flows.language.diagnostics import Diagnostic, Span
from flows.language.plan import Plan
from flows.language.proof.guards import GuardGroup, Guards
from flows.language.triggers import TriggerKind

MAX_SOURCE_BYTES = 4 * 1024 * 1024
# The endings that tell a file of rehearsal cases from a flow's.
CASES_SUFFIXES = (".cases.yaml", ".cases.yml", ".cases.json")

Kind = Literal["Flow", "Agent"]
ReferenceKind = Literal[
    Kind, "Secret", "Webhook-secret", "Variable", "Environment", "Runner", "Provider", "MCP-server", "Member", "Group"
]
FileRole = Literal["listed", "python", "requirements", "command", "mentioned", "handed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Reference:
    """A place where a document names something, such as an agent or a secret, that only a workspace can confirm."""

    kind: ReferenceKind
    name: str
    version: int | None
    span: Span
    # For a secret or a variable: the environments that its step can have.
    environments: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class FileUse:
    """A place where a YAML flow names one of its own files, or a folder of them."""

    role: FileRole
    path: str
    step: str | None
    span: Span


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphNode:
    id: str
    # Empty if the step's kind cannot be read.
    kind: str
    # One line of what the step does.
    summary: str
    description: str
    # Only needs that exist, so that every edge can be drawn.
    needs: tuple[str, ...]
    when: str | None
    # `retry.max` and `repeat.max`, where the step states them.
    retry: int | None
    repeat: int | None
    # The id of a node, or of a call of a nested flow.
    restart_from: str | None
    span: Span
    # The call of a nested flow that this node is part of. The call `a/b` is itself part of the call `a`.
    call: str | None = None
    # `failure` or `always`, for a handler.
    run_on: str | None = None
    # Set for a step with `for_each`.
    max_parallel: int | None = None
    # True for a step of a YAML flow that is behind an approval and states no `retry`.
    tried_once: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphTrigger:
    kind: TriggerKind
    # A webhook's name, or a schedule's cron line and zone.
    name: str
    # A schedule in words, or a webhook's condition.
    summary: str
    span: Span


@dataclass(frozen=True, kw_only=True)
class Document:
    """One flow or agent, as far as it could be read."""

    kind: Kind
    # The document's part of the file, byte for byte: the whole file when that holds one document.
    source: str
    # Plain JSON data as the reader understood it: aliases expanded, text as typed, no defaults added.
    metadata: Mapping[str, Any]
    spec: Mapping[str, Any]
    # None if the document has an error.
    compiled: Plan | Agent | None
    references: tuple[Reference, ...]
    # Every step that has an id, errors or not.
    graph: tuple[GraphNode, ...]
    triggers: tuple[GraphTrigger, ...] = ()
    file_uses: tuple[FileUse, ...] = ()
    # The paths of its own files, once `with_own_files` has gathered them.
    files: tuple[str, ...] = ()

    @cached_property
    def guards(self) -> list[GuardGroup] | None:
        """The approvals that guard each step. None unless the document is a flow with no errors."""
        return Guards(self.compiled).groups() if isinstance(self.compiled, Plan) else None


@dataclass(frozen=True, slots=True)
class Reading:
    documents: tuple[Document, ...]
    # In the order of their positions in the source.
    diagnostics: tuple[Diagnostic, ...]

    @property
    def valid(self) -> bool:
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)
