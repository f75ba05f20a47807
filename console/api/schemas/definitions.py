"""Flows and agents."""

from datetime import datetime
from typing import Any

from pydantic import Field

from console.api.schemas.base import Answer, Body
from console.api.schemas.language import Diagnostic, Graph
from executions.engine.states import State


class SaveBody(Body):
    """Either `source`, or `metadata` with `spec`. `base_version` is the version that was edited: 0 for a new name."""

    source: str | None = None
    apiVersion: str | None = None
    kind: str | None = None
    metadata: Any = None
    spec: Any = None
    base_version: int | None = None


class Metadata(Answer):
    name: str
    labels: dict[str, str] = Field(default_factory=dict)


class VersionSummary(Answer):
    version: int
    saved_by: str
    saved_at: datetime


class Input(Answer):
    name: str
    description: str
    required: bool
    default: str | None
    choices: list[str]


class Definition(VersionSummary):
    metadata: Metadata
    spec: dict[str, Any]
    source: str
    diagnostics: list[Diagnostic]


class RecentResult(Answer):
    name: str
    state: State
    created_at: datetime


class Flow(Definition):
    inputs: list[Input]
    graph: Graph


class ListedFlow(Flow):
    # The last ten, newest first.
    recent: list[RecentResult]


class Example(Answer):
    name: str
    description: str
    source: str
