"""Flows and agents, with their diagnostics and graphs.

Lines and columns count from 1, in code points. An end is just past the last character.
"""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from console.schemas.base import Answer, Body
from executions.engine.states import State
from flows.language.contract import AssetKind
from flows.language.plan import InputType
from flows.language.triggers import TriggerKind


class BundleBody(Body):
    """A flow's files. Paths start at a TOML flow's project, or at the folder that holds a YAML flow."""

    entry: str | None = Field(None, description="A TOML flow's own file.")
    files: dict[str, str] | None = Field(None, description="Text, by path.")
    binaries: dict[str, str] | None = Field(None, description="Files that are not UTF-8, in base64.")
    executables: list[str] = Field(default_factory=list, description="The paths that a step may run.")
    root: str | None = Field(None, description="Where the project was, if a flow names a file by its absolute path.")


class DraftBody(BundleBody):
    """Either `source` with any `files`, or for TOML `entry` with `files`."""

    source: str | None = None


class AlsoSaved(Body):
    kind: Literal["Flow", "Agent"]
    source: str
    base_version: int | None = None


class SaveBody(Body):
    """Either `source`, or `metadata` with `spec`. `base_version` is the version that was edited: 0 for a new name."""

    source: str | None = None
    apiVersion: str | None = None
    kind: str | None = None
    metadata: Any = None
    spec: Any = None
    base_version: int | None = None
    renames: str | None = Field(None, description="The flow or agent that takes this source's name, with its history.")
    also: list[AlsoSaved] = Field(
        default_factory=list, max_length=100, description="Other flows and agents. All are saved, or none."
    )


class SaveFlowBody(SaveBody, BundleBody):
    """`source`, or `metadata` with `spec`, or for TOML `entry`. Of `files`, only those that the flow uses are kept."""


class Bundle(Answer):
    """Send these same fields to save it again, or to analyze it. A YAML flow needs its `source` too."""

    entry: str = Field(description="Empty for a YAML flow.")
    files: dict[str, str]
    binaries: dict[str, str]
    executables: list[str]
    root: str | None


class AssetInput(Answer):
    """Always required. To start, give text as a string, and a file or a directory as `{"upload": …}`."""

    key: str
    description: str
    accepts: list[AssetKind]


class Metadata(Answer):
    name: str
    labels: dict[str, str] = Field(default_factory=dict)


class VersionSummary(Answer):
    version: int
    saved_by: str
    saved_at: datetime
    vouched: bool = Field(description="Whether an admin saved it or has vouched for it, as protected secrets may ask.")
    commit: str = Field(description="With `author`, as whoever applied it stated them. Empty for other saves.")
    author: str


class Input(Answer):
    name: str
    description: str
    required: bool
    default: str | None
    choices: list[str]
    type: InputType
    min: str | None = Field(description="For text, a number of characters.")
    max: str | None
    pattern: str | None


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


class Origin(Answer):
    """The repository that manages a flow or an agent."""

    name: str = Field(description="As given to `sayso apply --source`.")
    path: str = Field(description="Its file there.")
    version: int = Field(description="The one that was applied last. Any later one is not in the repository.")


class RenameBody(Body):
    to: str


class Callers(Answer):
    flows: list[str] = Field(description="Those whose current version names it in a step, and that are not archived.")


class ResumeBody(Body):
    held: Literal["run", "cancel"] = "run"


class Definition(VersionSummary):
    archived_at: datetime | None
    origin: Origin | None
    metadata: Metadata
    spec: dict[str, Any]
    source: str
    diagnostics: list[Diagnostic]
    weakenings: list[str] = Field(
        default_factory=list,
        description="From the save that made it: what it asks people less than the version before.",
    )


class RecentResult(Answer):
    name: str
    state: State
    created_at: datetime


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
    tried_once: bool = Field(description="A YAML flow's step that is behind an approval and states no `retry`.")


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


class FlowOutline(Definition):
    inputs: list[Input]
    assets: list[AssetInput] = Field(description="The inputs of a TOML flow.")
    takes_worktree: bool = Field(description="Whether the Run form should offer a folder to start the work from.")
    graph: Graph
    paused_by: str | None


class Flow(FlowOutline):
    held: int = Field(description="How many executions its pause holds.")
    bundle: Bundle | None = Field(description="Set for a flow with files. A TOML flow's `source` is its entry.")


class ListedFlow(FlowOutline):
    # The last ten, newest first.
    recent: list[RecentResult]
    scheduled: bool = Field(description="It has a schedule that is not paused.")
    failing: bool = Field(description="Of its executions that succeeded or failed, the newest failed.")


class Example(Answer):
    name: str
    description: str
    source: str


class Problem(Answer):
    """Every error's body."""

    detail: str
    diagnostics: list[Diagnostic] | None = None
